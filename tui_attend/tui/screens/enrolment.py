"""Guided enrolment: the prompt, the picture, and a grid of poses that fills up."""

import asyncio
import threading
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Grid, Horizontal, Vertical

from tui_attend.enrolment.progress import Captured, PoseSlot, Step
from tui_attend.errors import explain
from tui_attend.people.names import Student
from tui_attend.text import pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import source_form
from tui_attend.tui.screens.cover import Feed, PictureCover
from tui_attend.tui.styles import (
    BAD,
    BOLD,
    CURSOR,
    DIM,
    GOOD,
    KEY,
    WARNING,
    Piece,
    joined,
    key_hint,
    paragraphs,
    styled,
)
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.picture import Picture

INTERVAL = 0.12


class Stage(Enum):
    CAPTURING = auto()
    STOPPED = auto()
    SAVED = auto()


class PoseTile(Vertical):
    def __init__(self) -> None:
        self._picture, self._label = Picture(colour=True), TextLine()
        super().__init__(self._label, self._picture)

    def show(self, slot: PoseSlot, *, current: bool) -> None:
        if slot.thumbnail:
            self._picture.show_photo(slot.thumbnail)
        else:
            self._picture.say(styled(("·", KEY if current else DIM)))
        label = styled((slot.pose, GOOD if slot.thumbnail else CURSOR if current else DIM))
        self._label.set(Text(" " * ((self.size.width - label.cell_len) // 2)) + label)


def _passed_over(captured: Captured) -> list[Piece]:
    """The hints went by too fast to be read."""
    lines: list[Piece] = [(f"{Path(each.where).name}: {each.reason}", WARNING) for each in captured.passed_over]
    return ["", (f"{pluralise(len(lines), 'file')} passed over", BOLD), *lines] if lines else []


class Enrolment(PictureCover[bool]):
    """Gives True to go on to the next person."""

    NAME = "Enrolment"
    HELP = (
        "Read each prompt aloud. Poses are taken by themselves, in any order, and saved once the grid is full. "
        "Going back before that saves nothing, and never touches earlier photos."
    )

    def __init__(self, person: Student, following: Student | None, room: str | None = None) -> None:
        super().__init__()
        self.person, self.following, self._room = person, following, room
        self.stage = Stage.STOPPED
        self.step: Step | None = None
        self._source: str | None = None
        self._choosing_source = False
        self._enough = threading.Event()
        self._feed: Feed[Step, Captured] | None = None
        self.picture, self._grid = Picture(), Grid(id="poses", classes="panel")
        self._heading, self._prompt, self._hint = TextLine(), TextLine(), TextLine()

    @property
    def taken(self) -> int:
        return self.step.filled if self.step else 0

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._prompt
        yield Horizontal(Container(self.picture, id="mirror", classes="panel"), self._grid)
        yield self._hint
        yield KeyBar()

    def on_mount(self) -> None:
        self.call_after_refresh(self._begin_once)
        self.set_interval(INTERVAL, self._draw)

    def on_unmount(self) -> None:
        if self._feed:
            self._feed.stop.set()

    @command(
        "n", "next", "Enrol the next student who needs it", lambda self: self.stage is Stage.SAVED and self.following
    )
    async def go_on(self) -> None:
        self.dismiss(True)

    @command("enter", "done", "Finish", lambda self: self.stage is Stage.SAVED)
    async def done(self) -> None:
        self.dismiss(False)

    @command("enter", "enough", "Make do with the poses taken so far", lambda s: s.stage is Stage.CAPTURING and s.taken)
    async def make_do(self) -> None:
        self._enough.set()

    @command("s", "video or photos", "Use a video, a folder of photos or another camera")
    async def other_source(self) -> None:
        about = "A video of them turning their head, a folder of their photos, or another camera."
        self._choosing_source = True  # the page is on top again a moment before the answer gets here
        address = await self.app.ask(source_form(f"Enrol {self.person.name} from", about, "~/photos/ann"))
        self._choosing_source = False
        if address:
            self._source = address.target
            await self.again()

    @command("r", "restart", "Start again")
    async def again(self) -> None:
        await self._release()
        self._begin()

    @command("n", "skip", "Go on to the next student, saving nothing", lambda self: self.following)
    async def skip(self) -> None:
        await self._release()
        self.dismiss(True)

    @command("escape ctrl+c q", "back", "Go back")
    async def close(self) -> None:
        await self._release()
        self.dismiss(False)

    def _begin_once(self) -> None:
        if not self._feed:  # keys typed ahead may have begun it
            self._begin()

    def _begin(self) -> None:
        workspace, source, size = self.app.workspace, self._source, self.picture.pixels
        enough = self._enough = threading.Event()

        def capture(show: Callable[[Step], None], stop: threading.Event) -> Captured:
            from tui_attend.enrolment.guide import enrol

            return enrol(
                workspace,
                self.person.id,
                source,
                show=show,
                stop=stop,
                preview_size=size,
                paced=True,
                enough=enough.is_set,
                room=self._room,
            )

        self._feed, self.stage, self.step = Feed(capture), Stage.CAPTURING, None
        self._heading.set(joined(("Enrol", DIM), (self.person.name, BOLD), (self.person.id, DIM)))
        self._prompt.set(Text())
        self._hint.set(Text())
        self._grid.remove_children()
        self.picture.say(styled(("Opening…" if source else "Opening the camera…", DIM)))
        self.show_keys()

    async def _release(self) -> None:
        self.stage = Stage.STOPPED
        if self._feed:
            self._feed.stop.set()
            await asyncio.wait([self._feed.outcome], timeout=2)

    async def _draw(self) -> None:
        if self.stage is not Stage.CAPTURING or not (feed := self._feed):
            return
        over = feed.outcome.done()
        if (step := feed.latest) and step is not self.step:
            await self._draw_step(step)
        current = feed is self._feed and self.stage is Stage.CAPTURING
        if over and current and self.is_active and not self._choosing_source:
            self.stage = Stage.STOPPED
            self.app.launch(self._finish(feed))

    async def _draw_step(self, step: Step) -> None:
        self.step = step
        if not self._grid.children:
            self._grid.styles.grid_size_columns = 5 if len(step.slots) <= 20 else 10
            await self._grid.mount_all(PoseTile() for _ in step.slots)
        for index, (tile, slot) in enumerate(zip(self._grid.query(PoseTile), step.slots, strict=False)):
            tile.show(slot, current=index == step.current)
        self._prompt.set(
            styled((f" {step.prompt} ", CURSOR + BOLD)), styled(f"{step.filled} of {len(step.slots)} poses")
        )
        self._hint.set(joined((step.warning, BAD + BOLD), (step.hint, WARNING)))
        if step.preview:
            self.picture.show_frame(step.preview)
        self.show_keys()

    async def _finish(self, feed: Feed[Step, Captured]) -> None:
        if feed.stop.is_set():  # a key gave it up meanwhile
            return
        try:
            captured = feed.outcome.result()
        except Exception as error:
            self.step = None
            self._end(
                Text(), (explain(error).cause, BOLD), explain(error).remedy, "", key_hint("s", "uses a video or photos")
            )
            return
        if not captured.photos:
            why = _passed_over(captured) or ["", "No clear face was seen."]
            self._end(styled(("No pose was taken.", BAD)), key_hint("r", "tries again"), *why)
        elif await self._wanted(captured):
            from tui_attend.enrolment.guide import save

            await self.app.do(save, self.app.workspace, self.person.id, captured)
            self.stage = Stage.SAVED
            ahead = key_hint("n", f"enrols {self.following.name}") if self.following else "Nobody else is waiting."
            saved = styled((f"Saved {pluralise(len(captured.photos), 'photo')}.", GOOD + BOLD))
            self._end(saved, ahead, *_passed_over(captured))
        else:
            self._end(styled(("Nothing was saved.", WARNING)), key_hint("r", "tries again"))

    async def _wanted(self, captured: Captured) -> bool:
        from tui_attend.enrolment.guide import doubt

        if why := await self.app.do(doubt, self.app.workspace, self.person, captured):
            effect = "A face under two IDs is marked as neither."
            return bool(await self.app.ask(Confirm("Is this the right person?", why, effect, yes="Save all the same")))
        if captured.complete:
            return True
        few = f"Only {pluralise(len(captured.photos), 'pose was', 'poses were')} taken. More can be added later."
        return bool(await self.app.ask(Confirm("Save these?", few, yes="Save", safe=True)))

    def _end(self, verdict: Text, *advice: Piece | Text) -> None:
        self._prompt.set(verdict)
        self._hint.set(Text())
        self.picture.say(paragraphs(*advice))
