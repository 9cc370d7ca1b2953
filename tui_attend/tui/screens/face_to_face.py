"""The camera's picture beside a student's photo, as large as the terminal allows."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from tui_attend.actions.lookups import PendingMatch
from tui_attend.people.photos import photos_of
from tui_attend.text import format_time
from tui_attend.tui.commands import Offer, command, offers
from tui_attend.tui.loader import Loader
from tui_attend.tui.portraits import first_portrait
from tui_attend.tui.screens.cover import Cover
from tui_attend.tui.styles import BOLD, DIM, WARNING, styled, told_apart
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.picture import Picture
from tui_attend.tui.widgets.table import Table
from tui_attend.vision.preview import Preview
from tui_attend.workspace import Workspace

MOST_LISTED = 3


def seen_title(match: PendingMatch) -> Text:
    if match.doubt.picture:
        return styled(("A print or a screen?", WARNING + BOLD))
    return styled(f"Seen at {format_time(match.doubt.seen)}")


def seen_face(workspace: Workspace, match: PendingMatch) -> Preview | Text:
    return first_portrait(workspace, [match.crop] if match.crop else []) or styled(("No picture is kept.", DIM))


def known_face(workspace: Workspace, person: str) -> Preview | Text:
    return first_portrait(workspace, photos_of(workspace, person)) or styled(("No photo.", DIM))


class FaceToFace(Cover[str]):
    """Its answer is the ID of the student whom the face is taken for."""

    NAME = "Who is it?"
    HELP = "The camera's picture is on the left, and the student under the cursor on the right."

    def __init__(self, match: PendingMatch, people: list[str], *, typing: bool = False) -> None:
        super().__init__()
        self._match, self._names = match, told_apart(match.roll.names)
        self.people = Table[str](
            [Column("", self._names.__getitem__, 20, 60), Column("", lambda person: (person, DIM), 8, 24)],
            key=str,
            words=(lambda person: f"{person} {self._names[person]}") if typing else None,
        )
        self.people.set_rows(people)
        self.people.typing, self.people.moved = typing, self._want_photo
        self.people.styles.height, self.people.styles.border = min(len(people), MOST_LISTED) + typing, ("none", "black")
        self._seen, self._known = Picture(colour=True), Picture(colour=True)
        self._panels = [Container(picture, classes="panel") for picture in (self._seen, self._known)]
        self._panels[0].border_title = seen_title(match)
        self._loader = Loader[Preview | Text](self, self._known.show)

    def compose(self) -> ComposeResult:
        yield Horizontal(*self._panels)
        yield self.people
        yield KeyBar()

    def on_mount(self) -> None:
        Loader[Preview | Text](self, self._seen.show).want(None, lambda: seen_face(self.app.workspace, self._match))
        self._want_photo()

    def offers(self) -> list[Offer]:
        if self.people.typing:  # letters go to the filter
            return [offer for offer in offers(self) if len(offer.command.keys[0]) > 1]
        return super().offers()

    @command("enter", "mark them", "It is this student", lambda self: self.people.current)
    async def choose(self) -> None:
        self.dismiss(self.people.current)

    @command("v", "colour", "Switch between colour and ASCII", lambda self: self._seen.can_colour)
    async def colour(self) -> None:
        self._seen.toggle_colour()
        self._known.toggle_colour()

    def _want_photo(self) -> None:
        person, workspace = self.people.current, self.app.workspace
        self._panels[1].border_title = styled(self._names[person] if person else "")
        if self._loader.want(person, lambda: known_face(workspace, person) if person else Text()):
            self._known.say(Text())  # the last face must not stand under this name
