"""The Live view's list of rooms, for a workspace that has several."""

from collections.abc import Callable, Sequence

from rich.text import Text

from tui_attend.actions.rooms import OVERVIEW_HEADINGS, RoomState
from tui_attend.session.plan import PAUSED
from tui_attend.text import duration
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, Piece, joined
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.table import Table


def _cell(place: int) -> Callable[[RoomState], str]:
    return lambda room: room.overview()[place]


def _health(room: RoomState) -> Piece:
    trouble = room.live and room.live.trouble
    return room.overview()[-1], WARNING if trouble == PAUSED else BAD if trouble else GOOD if room.roll else DIM


def elapsed_text(seconds: float) -> str:
    return duration(seconds) if seconds >= 0 else f"bell in {duration(-seconds)}"


class RoomOverview(Table[RoomState]):
    def __init__(self) -> None:
        room, class_name, here, late, camera = OVERVIEW_HEADINGS
        columns = [
            Column(room, _cell(0), 12, 30, hug=_cell(0)),
            Column(class_name, _cell(1), 16, 40),
            Column(here, _cell(2), 7, right=True),
            Column(late, _cell(3), 4, right=True),
            Column(camera, _health, 16),
        ]
        super().__init__(
            columns, key=lambda room: room.name, words=lambda room: " ".join(room.overview()), title="Rooms"
        )
        self._shown: object = None

    def show(self, rooms: Sequence[RoomState]) -> None:
        """Draw the rooms, if a cell has changed: every byte counts on a slow link."""
        if (cells := [room.overview() for room in rooms]) != self._shown:
            self._shown = cells
            self.set_rows(rooms)


def room_detail(room: RoomState) -> Text:
    """Return the status line for a room."""
    if not (live := room.live):
        return joined((room.label, BOLD), ("no session is running", DIM))
    return joined((room.label, BOLD), elapsed_text(live.elapsed), f"{live.frame_rate:.0f} fps", (live.source, DIM))
