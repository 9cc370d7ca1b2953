"""What waits for a person: the camera's unsure matches, and teachers' edits that clash."""

from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from tui_attend.actions import corrections
from tui_attend.actions.lookups import PendingMatch
from tui_attend.register.events import Session
from tui_attend.reports.disputes import Dispute, settle
from tui_attend.text import format_time
from tui_attend.tui.commands import command
from tui_attend.tui.flows.held_workbooks import dismiss_edit, settle_workbook
from tui_attend.tui.loader import Loader
from tui_attend.tui.screens.face_to_face import FaceToFace, known_face, seen_face, seen_title
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import BOLD, DIM, KEY, joined, key_hint, paragraphs, styled, told_apart
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.picture import Picture
from tui_attend.tui.widgets.table import Table
from tui_attend.vision.preview import Preview

Item = PendingMatch | Dispute
PANELS = 4


class Exhibit(NamedTuple):
    title: Text
    content: Preview | Text


def _session(item: Item) -> Session:
    return item.session if isinstance(item, Dispute) else item.roll.session


def _class_name(item: Item) -> str:
    return _session(item).class_name


def _number(item: Item) -> int:
    return item.number if isinstance(item, Dispute) else item.doubt.number


def _moment(item: Item) -> float:
    return item.session.starts if isinstance(item, Dispute) else item.doubt.seen


def _question(item: Item) -> str:
    if isinstance(item, Dispute):
        return f"The whole workbook {item.source}" if item.held else f"A teacher's edit to {item.name}"
    names = told_apart(item.roll.names)
    who = " or ".join(names[person] for person, _ in item.doubt.candidates)
    return f"Looks like a picture of {who}" if item.doubt.picture else f"Is this {who}?"


def _match(view: "ReviewView") -> bool:
    return isinstance(view.items.current, PendingMatch)


def _acceptable(view: "ReviewView") -> bool:
    return _match(view) or (isinstance(view.items.current, Dispute) and view.items.current.can_accept)


class ReviewView(View):
    NAME = "Review"
    HELP = (
        "A likely but unsure match is neither marked nor absent until you decide. Accepting it marks the student at "
        "the time they were seen. A face that looked like a print or a screen waits here, however well it matched. "
        "The picture goes once decided, or after 7 days. Teachers' edits that clash with a newer correction wait here "
        "too."
    )

    def __init__(self) -> None:
        super().__init__()
        self.items = Table[Item](
            [
                Column("", lambda item: (format_time(_moment(item), day=True), DIM), 16),
                Column("", _class_name, 12, 24, hug=_class_name),
                Column("", _question, 30, 120),
            ],
            key=_number,
            words=lambda item: f"{_class_name(item)} {_question(item)}",
            title="Waiting",
            id="waiting",
        )
        self.items.moved = self._want_exhibits
        self.pictures = [Picture(colour=True) for _ in range(PANELS)]
        self._panels = [Container(picture, classes="panel") for picture in self.pictures]
        self._loader = Loader[list[Exhibit]](self, self._show_exhibits)
        self.decided: list[tuple[Item, int]] = []
        """Each with the number of the event that decided it."""

    def compose(self) -> ComposeResult:
        yield self.items
        yield Horizontal(*self._panels)

    def show(self) -> None:
        waiting: list[Item] = [*self.app.state.queue, *self.app.state.disputes]
        self.items.set_rows(waiting, styled("Nothing waits for review."))
        self.items.styles.max_height = max(len(waiting), 2) + 2  # with its border; the faces get the rest
        self._want_exhibits()

    async def loaded(self) -> None:
        await self._loader.wait()

    def detail(self) -> Text:
        if isinstance(item := self.items.current, PendingMatch):
            names = item.roll.names
            return joined(*(f"{person} {names[person]}: score {score:.2f}" for person, score in item.doubt.candidates))
        return Text()

    @command("a", "accept", "Accept the match or the edit", _acceptable, on_row=True)
    async def accept(self) -> None:
        if isinstance(item := self.items.current, Dispute) and item.held:
            await settle_workbook(self.app, item)
        elif isinstance(item, Dispute):
            event = await self.app.do(settle, self.app.workspace, item, accept=True)
            self._decided(item, event, f"Took the teacher's edit to {item.name}.")
        else:
            await self._accept(everyone=False)

    @command("space", "enlarge", "Compare the faces on the whole screen", _match, on_row=True)
    async def enlarge(self) -> None:
        await self._accept(everyone=False, look=True)

    @command("r", "reassign", "It is someone else in the class", _match, on_row=True)
    async def reassign(self) -> None:
        await self._accept(everyone=True)

    @command("d", "dismiss", "It is nobody in the class, or keep the register", lambda s: s.items.current, on_row=True)
    async def dismiss(self) -> None:
        item = self.items.current
        assert item
        if isinstance(item, Dispute):
            await dismiss_edit(self.app, item)
        else:
            self._decided(item, await self.app.do(corrections.dismiss_match, self.app.workspace, item), "Dismissed.")

    @command(
        "f",
        "accept+keep",
        "Accept, and add the picture to their photos",
        lambda s: _match(s) and s.items.current.crop,
        on_row=True,
    )
    async def accept_and_keep(self) -> None:
        await self._accept(everyone=False, keep_crop=True)

    def _listed(self) -> Listed | None:
        if isinstance(item := self.items.current, PendingMatch):
            return Listed([person for person, _ in item.doubt.candidates], item.roll.session)
        return Listed([item.person], item.session) if item and item.person else None

    student = student_command(_listed)

    @command("z", "undo", "Undo the last decision made here", lambda self: self.decided, on_row=True)
    async def undo(self) -> None:
        item, event = self.decided.pop()
        undone = await self.app.do(corrections.undo, self.app.workspace, _session(item), event)
        self.app.publisher.follow(_session(item))
        self.items.select(_number(item))
        self._want_exhibits()
        self.app.say(f"Undid {undone}.")

    @command("v", "", "Switch between colour and ASCII", lambda self: _match(self) and self.pictures[0].can_colour)
    async def colour(self) -> None:
        for picture in self.pictures:
            picture.toggle_colour()

    async def _accept(self, *, everyone: bool, keep_crop: bool = False, look: bool = False) -> None:
        item = self.items.current
        assert isinstance(item, PendingMatch)
        names = item.roll.names
        people = list(names) if everyone else [person for person, _ in item.doubt.candidates]
        person: str | None = people[0]
        if look or everyone or len(people) > 1:
            person = await self.app.ask(FaceToFace(item, people, typing=everyone))
        if person:
            event = await self.app.do(corrections.accept_match, self.app.workspace, item, person, keep_crop=keep_crop)
            self._decided(item, event, f"Marked {names[person]}, as of {format_time(item.doubt.seen)}.")

    def _decided(self, item: Item, event: int, told: str) -> None:
        self.decided.append((item, event))
        self.app.publisher.follow(_session(item))
        self.app.say(f"{told} ", ("z", KEY), " undoes.")

    def _want_exhibits(self) -> None:
        item = self.items.current
        if self._loader.want(
            (item and _number(item), isinstance(item, PendingMatch) and item.crop), lambda: self._exhibits(item)
        ):
            for picture in self.pictures:  # nobody must decide on the last item's face
                picture.say(Text())

    def _exhibits(self, item: Item | None) -> list[Exhibit]:
        if item is None:
            return [
                Exhibit(Text(), styled(("When the camera is unsure of a face, it shows here for you to decide.", DIM)))
            ]
        if isinstance(item, Dispute):
            ways = [key_hint("a", "takes the edit")] * item.can_accept + [key_hint("d", "keeps the register as it is")]
            words = paragraphs((f"{item.person} {item.name}".strip(), BOLD), item.problem, "", *ways)
            return [Exhibit(styled(item.source), words)]
        workspace, names = self.app.workspace, told_apart(item.roll.names)
        known = (Exhibit(styled(names[person]), known_face(workspace, person)) for person, _ in item.doubt.candidates)
        return [Exhibit(seen_title(item), seen_face(workspace, item)), *known]

    def _show_exhibits(self, exhibits: list[Exhibit]) -> None:
        for index, panel in enumerate(self._panels):
            panel.display = index < len(exhibits)
        for panel, picture, (title, content) in zip(self._panels, self.pictures, exhibits, strict=False):
            panel.border_title = title
            picture.show(content)
