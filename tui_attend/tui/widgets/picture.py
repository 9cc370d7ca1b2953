"""A camera's picture or a photo, in ASCII or in colour. Only the parts that changed go down the link."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_attend.tui.styles import PLAIN
from tui_attend.vision.preview import Preview

if TYPE_CHECKING:
    from tui_attend.tui.widgets.canvas import Canvas


class Picture(Widget):
    def __init__(self, *, colour: bool = False, id: str | None = None) -> None:
        """One that starts in `colour` is for photos, and the others are for a camera's frames."""
        super().__init__(id=id)
        self._colour = self._for_photos = colour
        self._preview: Preview | None = None
        self._names: Mapping[str, str] = {}
        self._message = Text()
        self._canvas: Canvas | None = None
        self._area = Region()
        self.was_repainted = False
        """Since a real image was last laid over it."""

    @property
    def pixels(self) -> tuple[int, int]:
        """The size of picture that needs no scaling."""
        return max(self.size.width, 2), max(2 * self.size.height, 2)

    @property
    def can_colour(self) -> bool:
        systems = ("256", "truecolor", "standard") if self._for_photos else ("256", "truecolor")
        return not self.app.no_color and self.app.console.color_system in systems

    @property
    def colour(self) -> bool:
        return self._colour and self.can_colour

    @property
    def photo_on_screen(self) -> tuple[Preview, Region] | None:
        """The photo, and the cells that its blocks fill. None for words, ASCII, a camera's frames, or if hidden."""
        region = self._area.translate(self.content_region.offset)
        if self._preview and self._for_photos and self.colour and self.content_region.contains_region(region):
            return self._preview, region
        return None

    def toggle_colour(self) -> None:
        self._colour = not self._colour
        self.on_resize()

    def say(self, message: Text) -> None:
        """Show words in place of a picture."""
        if self._preview or message != self._message:
            self._preview, self._canvas, self._message = None, None, message
            self.refresh()

    def show(self, content: Preview | Text) -> None:
        if isinstance(content, Text):
            self.say(content)
        else:
            self.show_photo(content)

    def show_photo(self, preview: Preview) -> None:
        if preview is not self._preview:
            self._canvas = None
            self.show_frame(preview)

    def show_frame(self, preview: Preview, names: Mapping[str, str] | None = None) -> None:
        self._preview, self._names = preview, names or {}
        from tui_attend.tui.widgets.canvas import Canvas  # numpy would delay the first paint

        width, height = self.pixels
        scale = min(width / preview.width, height / preview.height)
        columns, rows = max(round(preview.width * scale), 1), max(round(preview.height * scale) // 2, 1)
        area = Region((width - columns) // 2, (height // 2 - rows) // 2, columns, rows)
        if self._canvas is None or area != self._area:
            system = self.app.console.color_system if self.colour else None
            self._canvas, self._area = Canvas(columns, rows, colour_system=system, photo=self._for_photos), area
            self.refresh()
        if changed := self._canvas.paint(preview, self._names):
            # One cell more, in case the last is half of a wide character.
            self.refresh(*(Region(area.x, area.y + y, min(x + 2, columns), 1) for y, x in changed.items()))

    def on_resize(self) -> None:
        self._canvas = None
        if self._preview:
            self.show_frame(self._preview, self._names)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.was_repainted = True
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, row = self.size.width, y - self._area.y
        if self._canvas is None:
            return self._message_line(y, width)
        if not 0 <= row < self._area.height:
            return Strip.blank(width, PLAIN)
        left, right = (Segment(" " * gap, PLAIN) for gap in (self._area.x, width - self._area.right))
        return Strip([left, *self._canvas.row(row), right], max(width, self._area.right))

    def _message_line(self, y: int, width: int) -> Strip:
        lines = self._message.wrap(self.app.console, max(width - 2, 1), justify="center")
        index = y - max(self.size.height - len(lines), 0) // 2
        shown = Text(" ") + lines[index] if 0 <= index < len(lines) else Text()
        return Strip(shown.render(self.app.console)).apply_style(PLAIN).adjust_cell_length(width, PLAIN)
