"""A camera's picture, for aiming it before it is chosen."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Container

from tui_attend.errors import explain
from tui_attend.session.viewfinder import INTERVAL, Sight, look_through
from tui_attend.tui.commands import command
from tui_attend.tui.screens.cover import Feed, PictureCover
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, joined, paragraphs, styled
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.picture import Picture
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.rotation import MOUNTINGS
from tui_attend.workspace import Workspace


class Aiming(PictureCover[bool]):
    NAME = "Aiming the camera"
    HELP = (
        "Put it at head height, facing the door, with the light behind the camera and no window behind the faces. "
        "If it is mounted upside down or on its side, stand in view until the picture turns."
    )

    def __init__(self, workspace: Workspace, address: Address) -> None:
        super().__init__()
        self._workspace, self._address = workspace, address
        self.picture, self._heading, self._advice = Picture(), TextLine(), TextLine()
        self._pixels = (78, 40)

    def compose(self) -> ComposeResult:
        self._advice.set(styled(("Aim it at the door, at head height, with no window behind the faces.", DIM)))
        yield self._heading
        yield Container(self.picture, classes="panel")
        yield self._advice
        yield KeyBar()

    def on_mount(self) -> None:
        self.feed = Feed[Sight, None](partial(look_through, self._workspace, self._address, lambda: self._pixels))
        self.set_interval(INTERVAL, self._draw)
        self._draw()

    def on_unmount(self) -> None:
        self.feed.stop.set()

    @command("enter", "use this camera", "Make this the camera, also if it gives no picture now")
    async def accept(self) -> None:
        self.dismiss(True)

    def _draw(self) -> None:
        self._pixels, sight, state = self.picture.pixels, self.feed.latest, ("connecting", DIM)
        if self.feed.outcome.done() and (error := self.feed.outcome.exception()):
            state = "no picture", BAD
            self.picture.say(paragraphs((explain(error).cause, BOLD), "", explain(error).remedy))
        elif sight and sight.preview:
            state = (sight.trouble, BAD) if sight.trouble else ("camera ok", GOOD)
            self.picture.show_frame(sight.preview)
        mounting = f"{MOUNTINGS[sight.rotation]}, put right" if sight and sight.rotation else ""
        self._heading.set(joined((self._address.label, BOLD), sight.about if sight else "", mounting, state))
