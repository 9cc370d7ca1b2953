"""Beginning a session, and settling one whose runner died."""

import logging
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date

from tui_attend.errors import AttendError
from tui_attend.files import locked, locked_or
from tui_attend.people.names import Student
from tui_attend.register.events import Event, Kind, Session, Status
from tui_attend.register.roll import Roll, State
from tui_attend.register.store import Register
from tui_attend.reports.publishing import write_day
from tui_attend.session.plan import Plan
from tui_attend.settings import Settings
from tui_attend.text import printable
from tui_attend.vision.sources.address import Address
from tui_attend.workspace import Workspace

RESUMABLE_FOR = 3 * 3600
HANDOVER = 30.0
"""Seconds that a timetabled session may take to open without that being a gap."""
SHORT_BREAK = 600.0
"""Seconds between two lessons that students may well spend in the room."""
SHORTEST_LESSON = 2400.0
"""With no timetable to go by, a class that is started again within this time of its start is in the same lesson."""
OVERLAP = 60.0
"""Recordings are dated to the minute, so one may seem to begin before the last has ended."""

log = logging.getLogger(__name__)


@contextmanager
def claim(workspace: Workspace, plan: Plan) -> Iterator[None]:
    """Hold the plan's room and class for its session. A room has one class at a time, and a class one room."""
    if plan.room:
        busy = f"{plan.room} is busy: a session is already running there."
    else:
        busy = "The camera is busy: a session is already running in this workspace."
    stop = "tui-attend session stop" + (plan.room and f" --room {shlex.quote(plan.room)}")
    see = "See it with `tui-attend status`"
    room_taken = AttendError(busy, f"{see}, or end it with `{stop}`.")
    class_taken = AttendError(f"{plan.class_name} is in session in another room.", f"{see}, and stop it first.")
    restoring = AttendError("A backup is being restored.", "Try again once that has finished.")
    with (  # the room's lock is let go last, since a client takes that to mean that all is free
        locked_or(room_taken, workspace.room_lock(plan.room), timeout=1),
        locked_or(class_taken, workspace.class_lock(plan.class_name), timeout=1),
        locked_or(restoring, workspace.session_lock, timeout=1, shared=True),
    ):
        settle_interrupted(workspace, held=plan.room)
        yield


def begin(
    workspace: Workspace, plan: Plan, students: Sequence[Student], settings: Settings, address: Address, now: float
) -> Session:
    """A lesson is one session: starting it a second time goes on with the first."""
    with workspace.register() as register, register.transaction():
        earlier = _earlier_today(register, plan, address, now)
        if plan.resume is not None:
            session = register.session(plan.resume)
            if register.roll(session).state not in (State.INTERRUPTED, State.ENDED):
                raise AttendError(f"Session {session.number} cannot be resumed.", "Start a new one.")
            register.append(session.number, Event(Kind.RESUMED, now))
        elif earlier and _same_lesson(register, earlier.session, plan, address, now):
            session = earlier.session
            register.append(session.number, Event(Kind.RESUMED, max(now, earlier.ended or now)))
        else:
            session = _begin_new(register, plan, students, settings, address.label, now)
            staying = plan.staying
            if plan.opens is None and earlier and now - (earlier.ended or now) <= SHORT_BREAK:
                staying = dict.fromkeys(may_have_stayed(earlier), plan.class_name)
            stayers = (student.id for student in students if student.id in staying)
            register.append(
                session.number, *(Event(Kind.STAYING, session.opens, who, reason=staying[who]) for who in stayers)
            )
        due = {"until": plan.starts + 60 * plan.minutes} if plan.opens and plan.starts and plan.minutes else {}
        register.append(session.number, Event(Kind.WATCHING, now, detail=due))
        register.heartbeat(session.number, now)
    return session


def _begin_new(
    register: Register, plan: Plan, students: Sequence[Student], settings: Settings, source: str, now: float
) -> Session:
    starts = now if plan.starts is None else plan.starts
    opens = min(starts, now) if plan.opens is None or now - plan.opens < HANDOVER else plan.opens
    session = register.begin(
        plan.class_name,
        seats_of(plan.class_name, students),
        starts=starts,
        opens=opens,
        late_after=60 * settings.late_after_minutes if plan.late_after is None else plan.late_after,
        source=source,
        engine=settings.engine,
        room=plan.room,
    )
    if opens < now:
        register.append(session.number, Event(Kind.OUTAGE, opens, reason="not started"), Event(Kind.RECOVERED, now))
    if plan.ends is not None:
        register.append(session.number, Event(Kind.TIMETABLED, plan.ends))
    return session


def resumable(workspace: Workspace, *, stopped: bool = False) -> list[Session]:
    """Return each room's latest session, if it was interrupted recently or, with `stopped`, its lesson is still on."""
    now = time.time()

    def can_go_on(roll: Roll) -> bool:
        if roll.state is State.INTERRUPTED:
            return now - (roll.ended or 0) <= RESUMABLE_FOR
        ended = stopped and roll.state is State.ENDED and bool(roll.session.source)
        return ended and (roll.ended or 0) <= now < _lesson_ends(register, roll.session)

    with workspace.register() as register:
        latest = filter(None, (register.latest(room=room) for room in register.rooms()))
        return [each for each in latest if can_go_on(register.roll(each)) and register.latest(each.class_name) == each]


def settle_interrupted(workspace: Workspace, held: str | None = None) -> None:
    """End the sessions whose runners died. Taking a room's lock proves that, and the caller has `held`'s already."""
    with workspace.register() as register:
        sessions = [register.session(number) for number in register.heartbeats()]
        settled = [each for each in sessions if _settle(workspace, register, each, held)]
    for session in settled:  # with the locks released, so that a slow shared folder keeps no room from starting
        try:
            write_day(workspace, session.class_name, session.day)
        except AttendError as error:
            log.warning("%s", error)


def _settle(workspace: Workspace, register: Register, session: Session, held: str | None) -> bool:
    """Record the session as interrupted if its runner is dead. Return whether it was."""
    lock = workspace.room_lock(session.room)
    with suppress(BlockingIOError), ExitStack() as stack:
        stack.enter_context(locked(workspace.session_lock, timeout=0, shared=True))
        if held is None or lock != workspace.room_lock(held):
            stack.enter_context(locked(lock, timeout=0))
        if (alive := register.heartbeats().get(session.number)) is not None:  # it may have ended just now
            captured = [event.at for event in register.events(session.number) if event.kind is Kind.SEEN]
            register.append(session.number, Event(Kind.INTERRUPTED, max([alive, *captured])))
            return True
    return False


def may_have_stayed(roll: Roll) -> list[str]:
    """Everyone who is not known to have been away from a lesson, and so need not pass the camera for the next."""
    return [line.id for line in roll.lines if line.attended or line.status is Status.UNMARKED or not line.confirmed]


def _earlier_today(register: Register, plan: Plan, address: Address, now: float) -> Roll | None:
    """The class's last session in this room, if it ended before this one. An undated recording follows nothing."""
    if not address.live and plan.starts is None:
        return None
    today = date.fromtimestamp(now)
    sessions = reversed(register.sessions(plan.class_name, today, today))
    rolls = (register.roll(each) for each in sessions if each.source and each.room.casefold() == plan.room.casefold())
    return next(
        (
            r
            for r in rolls
            if r.state is not State.CANCELLED
            and r.ended
            and r.ended <= now + OVERLAP
            and (address.live or r.session.starts < now)
        ),
        None,
    )


def _lesson_ends(register: Register, session: Session) -> float:
    due = [event.at for event in register.events(session.number) if event.kind is Kind.TIMETABLED]
    return due[-1] if due else session.starts + SHORTEST_LESSON


def _same_lesson(register: Register, earlier: Session, plan: Plan, address: Address, now: float) -> bool:
    if address.live and earlier.source != printable(address.label):
        return False
    if plan.opens is not None and earlier.starts < plan.opens - SHORT_BREAK:
        return False
    return max(now, plan.starts or now) < _lesson_ends(register, earlier)


def seats_of(class_name: str, students: Sequence[Student]) -> dict[str, str]:
    """Names by ID, for a new session. Refuses an empty class."""
    if not students:
        raise AttendError(f"Nobody is on the roster of {class_name}.", "Import a roster, or add people to it.")
    return {student.id: student.name for student in students}
