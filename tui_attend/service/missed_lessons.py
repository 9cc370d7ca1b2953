"""Recording a timetabled lesson that no session took."""

from contextlib import suppress

from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.workspace import Workspace


def record_missed(workspace: Workspace, class_name: str, starts: float, why: str = "", room: str = "") -> None:
    """A lesson that nothing took. It counts against nobody, and can be marked by hand."""
    rosters = read_directory(workspace).rosters
    # A roster that cannot be read may be the very reason. Then those of the class's last session stand in.
    seats = {student.id: student.name for student in rosters.classes.get(class_name, ())}
    with workspace.register() as register, register.transaction():
        if class_name in rosters.broken and (last := register.latest(class_name)):
            seats = register.seats(last.number)
        if not seats:
            return
        session = register.begin(class_name, seats, starts=starts, late_after=0, room=room)
        register.append(session.number, Event(Kind.MISSED, starts, reason=why))
    with suppress(Postponed):
        write_day(workspace, class_name, session.day)
