"""The app's styles. They use the terminal's own 16 colours, and no meaning rests on colour alone."""

from collections import Counter
from collections.abc import Mapping

from rich.style import Style
from rich.text import Text

from tui_attend.register.events import Status
from tui_attend.register.roll import Line, Roll, State
from tui_attend.reports.attendance import Tally
from tui_attend.text import printable

PLAIN, BOLD, DIM = Style(), Style(bold=True), Style(dim=True)
KEY = Style(color="cyan", bold=True)
CURSOR = Style(color="cyan", reverse=True)
GOOD, WARNING, BAD = Style(color="green"), Style(color="yellow"), Style(color="red")

STATUS = {
    Status.PRESENT: GOOD,
    Status.LATE: WARNING,
    Status.ABSENT: BAD,
    Status.EXCUSED: Style(color="cyan"),
    Status.UNMARKED: DIM,
}

Piece = str | tuple[str, Style]


def styled(*pieces: Piece) -> Text:
    """Join pieces into one line of text, never reading them as markup."""
    text = Text(end="")
    for piece in pieces:
        words, style = (piece, PLAIN) if isinstance(piece, str) else piece
        text.append(printable(words), style)
    return text


def joined(*pieces: Piece) -> Text:
    """Join the pieces that are not empty, with dots between them."""
    return styled((" · ", DIM)).join(text for text in map(styled, pieces) if text)


def paragraphs(*lines: Piece | Text) -> Text:
    return Text("\n").join(line if isinstance(line, Text) else styled(line) for line in lines)


def told_apart(names: Mapping[str, str]) -> dict[str, str]:
    """Return labels by ID. Namesakes get their ID in front, where a narrow column cannot cut it off."""
    bearers = Counter(names.values())
    return {person: name if bearers[name] == 1 else f"{person} {name}" for person, name in names.items()}


def key_hint(key: str, what: str) -> Text:
    return styled((key, KEY), f" {what}")


def status_word(line: Line) -> Piece:
    return line.word, STATUS[line.status]


def rate(tally: Tally, low_percent: float) -> Piece:
    if tally.rate is None:
        return "-", DIM
    return f"{tally.rate:.0%}", BAD + BOLD if tally.is_below(low_percent) else PLAIN


def totals(roll: Roll) -> Text:
    counts, pieces = roll.counts, list[Piece]()
    for status in Status:
        caveat = f" ({roll.unconfirmed} not confirmed)" if status is Status.ABSENT and roll.unconfirmed else ""
        style = WARNING if status is Status.UNMARKED and roll.state is not State.RUNNING else STATUS[status]
        pieces.append((f"{counts[status]} {status}{caveat}", style if counts[status] else DIM))
    return joined(*pieces)
