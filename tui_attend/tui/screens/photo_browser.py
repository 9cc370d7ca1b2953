"""One person's photos, to look through and weed."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from tui_attend.errors import UnusablePhoto
from tui_attend.people.names import Student
from tui_attend.people.photos import photos_of, restore_photo, trash_photo
from tui_attend.text import pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.loader import Loader
from tui_attend.tui.portraits import portrait
from tui_attend.tui.screens.cover import PictureCover
from tui_attend.tui.styles import BAD, BOLD, DIM, KEY, WARNING, joined, key_hint, paragraphs, styled
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.picture import Picture
from tui_attend.tui.widgets.table import Table
from tui_attend.vision.preview import Preview


class Photos(PictureCover[None]):
    NAME = "Photos"
    HELP = "Delete any photo that shows someone else or is marked unusable. Training follows by itself."

    def __init__(self, person: Student, enrol: Callable[[], Awaitable[object]]) -> None:
        super().__init__()
        self._person, self._enrol, self._whole = person, enrol, False
        self._problems: dict[Path, str] = {}
        self.photos = Table[Path](
            [
                Column("File", lambda photo: photo.name, 16, 40, hug=lambda photo: photo.name),
                Column("Problem", lambda photo: (self._problems.get(photo, ""), WARNING), 9, 40),
            ],
            key=lambda photo: photo,
            title="Photos",
            id="files",
        )
        self.photos.moved = self._want_picture
        self.picture, self._heading, self._status = Picture(colour=True), TextLine(), TextLine()
        self._listing = Loader[list[Path]](self, self._show_photos)
        self._loader = Loader[Preview | str](self, self._show_picture)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Horizontal(self.photos, Container(self.picture, classes="panel"))
        yield self._status
        yield KeyBar()

    def on_mount(self) -> None:
        self.app.launch(self._list())
        self.set_interval(0.5, lambda: self._want_photos(self.app.state))  # it changes when the folders do

    @command("d", "delete", "Delete this photo", lambda self: self.photos.current)
    async def delete(self) -> None:
        photo = self.photos.current
        assert photo
        await self.app.do(trash_photo, self.app.workspace, self._person.id, photo)
        await self._list()
        self._status.set(styled(f"Deleted {photo.name}. ", ("z", KEY), " undoes."))

    @command("z", "undo", "Bring back the photo that was deleted last")
    async def undo(self) -> None:
        photo = await self.app.do(restore_photo, self.app.workspace, self._person.id)
        await self._list(photo)
        self._status.set(styled(f"Restored {photo.name}."))

    @command("f", "enrol", "Add more poses")
    async def enrol(self) -> None:
        await self._enrol()
        await self._list()

    @command("w", "whole", "Switch between the face and the whole photo", lambda self: self.photos.current)
    async def whole(self) -> None:
        self._whole = not self._whole
        self._want_picture()

    async def _list(self, at: Path | None = None) -> None:
        self._want_photos(object())
        await self._listing.wait()
        if at:
            self.photos.select(at)
            self._want_picture()

    def _want_photos(self, occasion: object) -> None:
        self._listing.want(occasion, partial(photos_of, self.app.workspace, self._person.id))

    def _show_photos(self, photos: list[Path]) -> None:
        training, person = self.app.state.training, self._person
        found = (*training.problems, *training.misfiled) if training else ()
        self._problems = {self.app.workspace.root / p.where: p.reason for p in found if p.person == person.id}
        self.photos.set_rows(photos, paragraphs("No photos yet.", "", key_hint("f", "enrols them")))
        self._want_picture()
        self.show_keys()
        count = pluralise(len(self.photos.rows), "photo")
        self._heading.set(
            joined((person.name, BOLD), (person.id, DIM), count, (self.app.state.flag(person.id), WARNING))
        )

    def _want_picture(self) -> None:
        photo, whole = self.photos.current, self._whole

        def fetch() -> Preview | str:
            try:
                return portrait(self.app.workspace, photo, whole=whole) if photo else ""
            except UnusablePhoto as error:
                return error.cause

        self._loader.want((photo, whole), fetch)

    def _show_picture(self, picture: Preview | str) -> None:
        if isinstance(picture, str):
            self.picture.say(styled((picture, BAD)))
        else:
            self.picture.show_photo(picture)
