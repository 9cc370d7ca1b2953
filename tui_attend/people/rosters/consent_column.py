"""Consent that a roster states. A file may be older than the register, so doubt goes against matching a face."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from tui_attend.errors import AttendError
from tui_attend.people.rosters.cells import Reply, day_in, is_code, reply_in
from tui_attend.people.rosters.choices import Ambiguous, Answer, quoted
from tui_attend.people.rosters.columns import Columns
from tui_attend.people.rosters.headings import TAGS, Role, is_about_something_else, may_be_about_consent
from tui_attend.people.rosters.rows import StatedConsent
from tui_attend.people.rosters.vocabulary import kinds_in, kinds_of
from tui_attend.register.events import Consent
from tui_attend.register.store import Register
from tui_attend.tabular.spreadsheets import cell

AUTHOR = "roster"
_SETTLED = {Role.CONSENT, Role.CONSENT_DATE, Role.OPT_OUT, Role.IGNORED, Role.SECRET}
_AGREEING = {"consent", "allowed"}
_LONGEST_QUOTE = 60


class ConsentColumns:
    """Reads each row's consent, and finds the columns that may hold a refusal but are not understood."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._opt_outs, self._stated = columns.having(Role.OPT_OUT), columns.having(Role.CONSENT)
        self._dated, self._references = columns.having(Role.CONSENT_DATE), columns.having(Role.CONSENT_REFERENCE)
        self.for_other_things = [
            column
            for column in columns.having(Role.OTHER)
            if is_about_something_else(columns.labels[column]) and _AGREEING & {*kinds_in(columns.labels[column])}
        ]
        # Beside "Face consent", a plain "Consent" may be to anything: its no still counts, but not its yes.
        self._granting = self._about_faces(self._stated + self._dated) or self._stated
        if not self._granting and not any(_AGREEING & {*kinds_in(columns.labels[c])} for c in self._unread()):
            self._granting = self._dated
        if set(self._granting) & set(self._stated):  # a date does not answer for an empty Consent cell
            self._granting = [column for column in self._granting if column in self._stated]

    def claim(self, number: int, row: list[str]) -> StatedConsent | None:
        """Read a row's consent. A refusal in any column wins; otherwise an unreadable cell raises AttendError."""
        replies = {column: reply_in(cell(row, column)) for column in (*self._opt_outs, *self._stated, *self._dated)}
        reference = next(filter(None, (cell(row, column) for column in self._references)), "")
        dated = [c for c in self._about_faces(self._dated) or self._dated if replies[c] is not Reply.NOTHING]
        if marked := [c for c in self._opt_outs if replies[c] not in (Reply.NOTHING, Reply.NO, Reply.UNCLEAR)]:
            return StatedConsent(
                False, _day_if_clear([cell(row, c) for c in marked if replies[c] is Reply.DAY]), reference
            )
        if any(replies[c] in (Reply.NO, Reply.CROSS, Reply.REFUSAL) for c in (*self._stated, *self._dated)):
            return StatedConsent(False, _day_if_clear([cell(row, column) for column in dated]), reference)
        for column, reply in replies.items():
            if reply in (Reply.UNCLEAR, Reply.MARK):
                text, label = cell(row, column)[:_LONGEST_QUOTE], self._columns.label(column)
                wanted = "a date" if column in self._dated else "yes or no"
                raise AttendError(
                    f"Row {number} says “{text}” about consent, in “{label}”.", f"Write {wanted}, or leave it empty."
                )
        given = [column for column in self._granting if replies[column] is not Reply.NOTHING]
        if not given:
            return None
        days = [column for column in (*dated, *given) if replies[column] is Reply.DAY]
        try:
            return StatedConsent(True, day_in(cell(row, days[0])) if days else None, reference)
        except AttendError as error:
            raise AttendError(f"The consent date on row {number}: {error.cause}", error.remedy) from None

    def question(self) -> Ambiguous | None:
        """Ask about the first column that may hold consent. The remedy names them all, for a script to answer."""
        doubts = {
            self._columns.label(c): (c, example) for c in self._unread() if (example := self._consent_like_cell(c))
        }
        if not doubts:
            return None
        (label, (column, example)), *others = doubts.items()
        heading = cell(self._columns.header, column)
        named = f"“{label}”" if heading in ("", label) else f"“{label}” ({heading[: 2 * _LONGEST_QUOTE]})"
        also = f" The same goes for {quoted([other for other, _ in others])}." if others else ""
        return Ambiguous(
            f"Is {named} about consent to face recognition? It holds “{example[:_LONGEST_QUOTE]}”.",
            "ignore_column",
            list(doubts),
            f"Import it with --consent-column “{label}” if yes means consent, --opt-out-column if yes or a mark means "
            f"a refusal, or else --ignore-column.{also} Or end the heading with {', '.join(TAGS.values())}.",
            [
                Answer("Yes means consent; no is a refusal", "consent_column", label),
                Answer("Yes or a mark means a refusal", "opt_out_column", label),
                Answer("It is about something else", "ignore_column", label),
            ],
        )

    def _unread(self) -> list[int]:
        columns = self._columns
        taken = {*columns.names, *columns.ids}
        return [column for column, role in enumerate(columns.roles) if role not in _SETTLED and column not in taken]

    def _about_faces(self, columns: list[int]) -> list[int]:
        return [column for column in columns if "face" in kinds_in(self._columns.tagged_label(column))]

    def _consent_like_cell(self, column: int) -> str:
        """Return a cell of the column that may be a consent or a refusal, or an empty string."""
        heading, role = cell(self._columns.header, column), self._columns.roles[column]
        values = list(dict.fromkeys(self._columns.values(column)))
        if role is not Role.CONSENT_REFERENCE and may_be_about_consent(heading):
            is_a_number = {*kinds_in(heading)}.isdisjoint({*_AGREEING, "opt_out", "refused", "not"}) and all(
                value.isdigit() and len(value) > 1 for value in values
            )  # such as "Biometric ID"
            return "" if is_a_number else next((v for v in values if reply_in(v) is not Reply.NOTHING), "")
        is_known = is_about_something_else(heading) or role in (Role.ACTIVE, Role.DEPARTED, Role.CLASS, Role.COUNTER)
        if role is Role.STANDING:
            values = [value for value in values if "gone" not in kinds_of(value)]
        if worded := next((value for value in values if _speaks_of_refusal(value, faces_only=is_known)), ""):
            return worded
        if is_known:
            return ""
        # A lone letter or digit is a reply only among other replies: it may be a mark, a group or a size.
        replies = {
            value: reply for value in values if len(value) < 2 or not is_code(value) if (reply := reply_in(value))
        }
        said = [value for value, reply in replies.items() if reply not in (Reply.NOTHING, Reply.UNCLEAR, Reply.DAY)]
        if len(replies) == len(values) and Reply.UNCLEAR not in replies.values():
            return "" if role is Role.GROUP and all(len(value) == 1 for value in said) else next(iter(said), "")
        return next((v for v in said if replies[v] is not Reply.YES and (len(v) > 1 or not v.isascii())), "")


def _speaks_of_refusal(text: str, *, faces_only: bool) -> bool:
    """Whether free text reads as a refusal, as "Mum objects" and "no face scans" do."""
    kinds = set() if is_code(text) else set(kinds_in(text))
    refuses = kinds & {"opt_out", "refused"}
    if "face" in kinds:
        return bool(refuses or kinds & {"not", *_AGREEING})
    return not faces_only and "matter" not in kinds and bool(refuses or ("not" in kinds and kinds & _AGREEING))


def _day_if_clear(texts: list[str]) -> date | None:
    """The latest of these dates, or None if any is unreadable. The refusal holds either way."""
    with suppress(AttendError):
        return min(max(map(day_in, texts)), date.today()) if texts else None
    return None


def new_consents(
    register: Register, claims: Mapping[str, StatedConsent], source: str
) -> tuple[list[Consent], list[str]]:
    """What the claims add to the register, and whose opt-out stands although the file says yes."""
    histories = defaultdict(list)
    for consent in register.consent_history():
        histories[consent.person].append(consent)
    new, overruled = [], []
    for person, claim in claims.items():
        history = histories[person]
        if history and history[-1].given == claim.given:
            continue
        is_newer = bool(history and claim.day and history[-1].day < claim.day <= date.today())
        if history and not is_newer:
            if claim.given:
                overruled.append(person)
                continue
            from_files = [consent for consent in history if consent.author == AUTHOR]
            if from_files and not from_files[-1].given:  # this refusal was taken in before, and has since been lifted
                continue
        new.append(Consent(person, claim.given, claim.day or date.today(), claim.reference or source, AUTHOR))
    return new, overruled
