"""A list with columns, a cursor and a filter. Only the rows on screen are formatted, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_attend.text import folded
from tui_attend.tui.commands import command
from tui_attend.tui.styles import BOLD, CURSOR, DIM, KEY, PLAIN, WARNING, Piece, styled
from tui_attend.tui.widgets.columns import GAP, Column, fit, segments

T = TypeVar("T")
_STEPS = {"up": -1, "k": -1, "down": 1, "j": 1}
_PAGES = {"pageup": -1, "pagedown": 1, "home": -(10**9), "g": -(10**9), "end": 10**9, "G": 10**9}


class Table(Widget, Generic[T], can_focus=True):
    def __init__(
        self,
        columns: Sequence[Column[T]],
        key: Callable[[T], Hashable],
        words: Callable[[T], str] | None = None,
        *,
        title: str = "",
        id: str | None = None,
    ) -> None:
        """`key` keeps the cursor on its row when the rows change. `words` is what the filter searches."""
        super().__init__(id=id)
        self._columns, self._key, self._words = columns, key, words
        self._fitted: list[tuple[Column[T], int]] = []
        self._all: Sequence[T] = ()
        self._folded: list[str] | None = None
        self._cursor = self._top = 0
        self._empty = Text()
        self.rows: Sequence[T] = ()
        """The rows that pass the filter."""
        self.ticked: set[Hashable] = set()
        self.query_text, self.typing = "", False
        self.moved: Callable[[], None] = lambda: None
        """Called when a key or a click has put the cursor on another row."""
        self.needs_action: Callable[[T], object] = lambda _: False
        """Says which rows get a ! in the margin."""
        self.name_panel(title)

    @property
    def current(self) -> T | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def chosen(self) -> list[T]:
        """The ticked rows, or else the one under the cursor."""
        ticked = [row for row in self._all if self._key(row) in self.ticked] if self.ticked else []
        return ticked or list(self.rows[self._cursor : self._cursor + 1])

    @property
    def in_sight(self) -> Sequence[T]:
        """The rows from the top one shown, as many as the terminal could hold."""
        return self.rows[self._top : self._top + self.app.size.height]

    @property
    def clearable(self) -> bool:
        return bool(self.typing or self.query_text or self.ticked)

    def name_panel(self, title: str) -> None:
        if title != getattr(self, "_title", None):
            self._title = title
            self.border_title = styled(title)

    def set_columns(self, columns: Sequence[Column[T]]) -> None:
        self._columns = columns
        self.on_resize()

    def set_rows(self, rows: Sequence[T], empty: Text | None = None) -> None:
        """Replace the rows, keeping the cursor on its own. `empty` is shown when there are none."""
        self._all, self._folded, self._empty = rows, None, empty or Text()
        self._filter(keep_place=True)
        self.on_resize()

    def select(self, key: Hashable) -> None:
        if not any(self._key(row) == key for row in self.rows):
            self.query_text = ""
            self._filter(keep_place=True)
        self._place(next((index for index, row in enumerate(self.rows) if self._key(row) == key), self._cursor))

    def step(self, rows: int) -> None:
        before = self._cursor
        self._place(before + rows)
        if self._cursor != before:
            self.moved()

    def tick(self, rows: Sequence[T]) -> None:
        """Tick these rows, or untick them if all are ticked."""
        keys = set(map(self._key, rows))
        self.ticked = self.ticked - keys if keys <= self.ticked else self.ticked | keys
        self._redraw()

    def untick(self) -> None:
        self.ticked = set()
        self._redraw()

    @command("enter", "keep", "Keep the filter", when=lambda self: self.typing)
    async def keep_filter(self) -> None:
        self.typing = False
        self._redraw()

    @command("escape ctrl+c", "clear", "Clear the filter and the ticks", when=lambda self: self.clearable)
    async def clear(self) -> None:
        if not (self.typing or self.query_text):
            self.ticked = set()
        self.typing = False
        self.search("")

    @command("/", "filter", "Filter the list as you type", when=lambda s: s._words and s._all and not s.typing)
    async def begin_filter(self) -> None:
        self.typing = True
        self._redraw()

    def search(self, text: str) -> None:
        before, self.query_text = self.current, text[:80]
        self._filter(keep_place=not text)
        if self.current is not before:
            self.moved()

    def on_key(self, event: events.Key) -> None:
        if self.typing and event.is_printable and event.character:
            self.search(self.query_text + event.character)
        elif self.typing and event.key == "backspace":
            self.search(self.query_text[:-1])
        elif event.key in _STEPS or event.key in _PAGES:
            self.step(_STEPS.get(event.key) or _PAGES[event.key] * self._room)
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        if self.typing:
            self.search(self.query_text + event.text)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.step(self._top + offset.y - self._headed - self._cursor)

    def on_mouse_scroll_down(self) -> None:
        self.step(1)

    def on_mouse_scroll_up(self) -> None:
        self.step(-1)

    def on_blur(self) -> None:
        self.typing = False

    def on_resize(self) -> None:
        self._fitted = fit([column.sized_for(self._all) for column in self._columns], self.size.width - 2)
        self._place(self._cursor)
        self._redraw()

    def render_line(self, y: int) -> Strip:
        width, index = self.size.width, self._top + y - self._headed
        if self._filtering and y == self.size.height - 1:
            pieces: list[Piece] = [(" /", KEY), self.query_text, (" " * self.typing, CURSOR)]
            return Strip(segments(pieces, width), width)
        if not self.rows:
            return self._empty_line(y, width)
        if y < self._headed:
            return self._strip(" ", [column.title for column, _ in self._fitted], DIM)
        if index >= len(self.rows):
            return Strip.blank(width, PLAIN)
        row, here = self.rows[index], index == self._cursor and self.can_focus
        mark = "!" if self.needs_action(row) else ">" if here and not self.has_focus else " "
        mark = "*" if self._key(row) in self.ticked else mark
        line = self._strip(mark, [column.cell(row) for column, _ in self._fitted], BOLD if here else None)
        return Strip([Segment(line.text, CURSOR)], width) if here and self.has_focus else line

    @property
    def _headed(self) -> int:
        return any(column.title for column in self._columns)

    @property
    def _filtering(self) -> bool:
        return self.typing or bool(self.query_text)

    @property
    def _room(self) -> int:
        return max(self.size.height - self._headed - self._filtering, 1)

    def _strip(self, mark: str, cells: list[Piece | list[Piece]], style: Style | None) -> Strip:
        drawn = [Segment(mark, WARNING + BOLD if mark == "!" else KEY)]
        for cell, (column, width) in zip(cells, self._fitted, strict=True):
            drawn += [*segments(cell, width, right=column.right), Segment(" " * GAP, PLAIN)]
        line = Strip(drawn).adjust_cell_length(self.size.width, PLAIN)
        return line.apply_style(style) if style else line

    def _empty_line(self, y: int, width: int) -> Strip:
        message = styled(("Nothing matches.", DIM)) if self._all else self._empty
        lines = message.wrap(self.app.console, max(width - 2, 1))
        shown = Text(" ") + lines[y - 1] if 0 < y <= len(lines) else Text()
        return Strip(shown.render(self.app.console)).apply_style(PLAIN).adjust_cell_length(width, PLAIN)

    def _filter(self, *, keep_place: bool) -> None:
        place = self._key(self.rows[self._cursor]) if self.rows and keep_place else None
        self.rows = self._all
        if (wanted := folded(self.query_text).split()) and self._words:
            self._folded = self._folded or [folded(self._words(row)) for row in self._all]
            pairs = zip(self._all, self._folded, strict=True)
            self.rows = [row for row, words in pairs if all(word in words for word in wanted)]
        found = (index for index, row in enumerate(self.rows) if self._key(row) == place)
        self._place(next(found, self._cursor) if keep_place else 0)
        self._redraw()

    def _place(self, cursor: int) -> None:
        before, top = self._cursor, self._top
        self._cursor = max(min(cursor, len(self.rows) - 1), 0)
        if self.size.height:
            self._top = max(min(self._top, self._cursor, len(self.rows) - self._room), self._cursor - self._room + 1, 0)
        if self._top != top:
            self._redraw()
        elif self._cursor != before:  # two lines, since every byte counts on a slow link
            self.refresh(*(Region(0, row - top + self._headed, self.size.width, 1) for row in (before, self._cursor)))

    def _redraw(self) -> None:
        last = min(self._top + self._room, len(self.rows))
        notes = [f"{len(self.ticked)} ticked"] * bool(self.ticked)
        if self.size.height and (len(self.rows) > self._room or self._filtering):
            notes.append(f"{min(self._top + 1, last)}-{last} of {len(self.rows)}")
        self.border_subtitle = " · ".join(notes)
        self.refresh()
