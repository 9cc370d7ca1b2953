"""Starting and stopping sessions by the timetable.

Each step compares what should be running with the register and the runners. Nothing is planned ahead, so a reboot,
an edit to the timetable and a change of the clock all need no handling of their own.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

from tui_attend.errors import AttendError, explain
from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind, Session
from tui_attend.register.roll import Roll, State
from tui_attend.register.store import Register
from tui_attend.rooms import locate, read_rooms
from tui_attend.service.housekeeping import tidy_up
from tui_attend.service.missed_lessons import record_missed
from tui_attend.session import channel, client, lifecycle
from tui_attend.session.plan import Plan, RunnerStatus
from tui_attend.timetable.calendar import LOOK_AHEAD, Slot, Timetable
from tui_attend.timetable.file import load_timetable, read_timetable, timetable_text
from tui_attend.workspace import Workspace

RETRY_AFTER = 15.0
MOST_ROOMS = 100
"""That can be starting or stopping at one moment."""
SAVE_EVERY = 3600.0
BY_HAND_AHEAD = 1800.0
"""A session that someone starts up to this long before the bell is that lesson's."""
ASLEEP = 60.0
"""A runner whose own clock is this far behind starts again: the PC's clock was put forward, or stood still."""
AFTER_THE_BACKUP = "the register was restored from an earlier backup."
_DAY = timedelta(1)

Launch = Callable[[Workspace, Plan], object]


def launch_in_background(workspace: Workspace, plan: Plan) -> object:
    return client.start(workspace, plan, lambda done, total: None)


@dataclass
class _TimetableProgress:
    """How far lessons have been accounted for. It outlives the process."""

    since: float
    until: float
    timetable: str
    """As it stood then: a lesson that was added later was not missed."""


def _load_watch(workspace: Workspace) -> _TimetableProgress | None:
    with workspace.register() as register:
        saved = register.fact("timetable watch")
    return _TimetableProgress(**saved) if saved else None


def _save_watch(workspace: Workspace, watch: _TimetableProgress) -> None:
    with workspace.register() as register:
        register.set_fact("timetable watch", asdict(watch))
        register.set_fact("restored", None)  # every lesson up to the restore is now accounted for


class Scheduler:
    def __init__(
        self, workspace: Workspace, tell: Callable[[str], None], launch: Launch = launch_in_background
    ) -> None:
        self._workspace, self._tell, self._launch = workspace, tell, launch
        self._tried: dict[str, tuple[Slot, float]] = {}
        """Each room's last try at starting a lesson."""
        self._failures: dict[tuple[str, float], AttendError] = {}
        """Why a lesson could not start, by its class and start."""
        self._workers = ThreadPoolExecutor(MOST_ROOMS, "room")
        self._jobs: dict[str, Future[None]] = {}
        self._rooms: dict[str, str] = {}
        self._own_source = ""
        self.timetable = Timetable()
        self.problems: list[str] = []

    def step(self, now: float, timeout: float | None = None) -> float:
        """Do what is due, and return the time at which a lesson next opens, starts or closes.

        Each room has a thread. One that is still busy after `timeout` is left to finish, and delays no other.
        """
        tidy_up(self._workspace)
        self.problems = []
        with self._noting_problems():  # the last good files stay in force
            self._own_source = self._workspace.settings().source
            self._rooms = read_rooms(self._workspace)
        with self._noting_problems():
            self.timetable = load_timetable(self._workspace)
            self.problems += map(str, self.timetable.problems)
            self._record_missed(now)
        today = date.fromtimestamp(now)
        slots = self._slots(today - _DAY, today + _DAY)
        current = [slot for slot in slots if slot.opens <= now < slot.closes]
        running = client.running(self._workspace, client.QUICK_TIMEOUT)
        rooms = {room.casefold() for room in (*(slot.room for slot in current), *(live.room for live in running))}
        for room in rooms - self._jobs.keys():
            self._jobs[room] = self._workers.submit(self._step_room, room, running, slots, current, now)
        done = wait(self._jobs.values(), timeout).done
        for room in [room for room, job in self._jobs.items() if job in done]:
            with self._noting_problems():
                self._jobs.pop(room).result()
        for slot in current:
            if failure := self._failures.get((slot.class_name, slot.starts)):
                self.problems.append(f"{slot.class_name} cannot start. {failure}")
        return min(
            (at for slot in slots for at in (slot.opens, slot.starts, slot.closes) if at > now), default=float("inf")
        )

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.problems.append(str(explain(error)))

    def _slots(self, first: date, last: date) -> list[Slot]:
        """Return the timetable's slots, each with its room's name as sessions record it."""
        slots, names = self.timetable.slots(first, last), {}
        for room in {slot.room for slot in slots}:
            with suppress(AttendError):  # it is told when the lesson cannot start
                names[room] = locate(self._rooms, room, None, self._own_source)[0]
        return [replace(slot, room=names.get(slot.room, slot.room)) for slot in slots]

    def _step_room(
        self, room: str, running: list[RunnerStatus], slots: list[Slot], current: list[Slot], now: float
    ) -> None:
        live = next((live for live in running if live.room.casefold() == room), None)
        if live and self._stop_if_over(live, slots, current, now):
            running, live = [other for other in running if other is not live], None
        if slot := next((slot for slot in current if slot.room.casefold() == room), None):
            # A class that is still in session elsewhere is that room's to stop.
            if live or any(other.class_name == slot.class_name for other in running):
                self._failures.pop((slot.class_name, slot.starts), None)
            else:
                self._start(slot, slots, now)

    def _stop_if_over(self, live: RunnerStatus, slots: list[Slot], current: list[Slot], now: float) -> bool:
        if live.session is None:
            return False
        with self._workspace.register() as register:
            roll = register.roll(register.session(live.session))
            needed_for = (s for s in current if _same_room(s, live) or s.class_name == live.class_name)
            taken = [_taken_by(register, slot) for slot in needed_for]
        in_the_way = any(not each or each.state is State.NOT_TAKEN for each in taken)
        session = roll.session
        own = [slot for slot in slots if slot.class_name == session.class_name and _covers(roll, slot)]
        asleep = roll.timetabled and now - session.starts - live.elapsed > ASLEEP
        premature = roll.timetabled and now < session.opens - ASLEEP  # the clock was ahead when it began
        if not (in_the_way or asleep or premature or (own and own[-1].closes <= now)):
            return False
        # Cut off before its students were due, it must make nobody absent.
        interrupted = asleep or premature or (not own and now < session.late_limit)
        with suppress(channel.NoRunner):
            client.stop(self._workspace, live.room, interrupted=interrupted)
        self._tell(f"Stopped {session.class_name}.")
        return True

    def _start(self, slot: Slot, slots: list[Slot], now: float) -> None:
        lesson = slot.class_name, slot.starts
        with self._workspace.register() as register:
            taken = _taken_by(register, slot)
        mistake = None
        if taken and taken.state is State.NOT_TAKEN:  # before its time, so by a clock that was ahead
            mistake, taken = taken.session.number, None
        if taken and not _goes_on(taken, slot, now):
            self._failures.pop(lesson, None)
            return
        if (tried := self._tried.get(slot.room)) and tried[0] == slot and 0 <= now - tried[1] < RETRY_AFTER:
            return
        self._tried[slot.room] = slot, now
        try:
            self._launch(self._workspace, self._plan(slot, slots, taken.session if taken else None))
            if mistake:
                with self._workspace.register() as register:
                    register.append(mistake, Event(Kind.CANCELLED, now, reason="the clock was ahead"))
            self._failures.pop(lesson, None)
            self._tell(f"{'Resumed' if taken else 'Started'} {slot}.")
        except Exception as error:
            self._failures[lesson] = explain(error)

    def _plan(self, slot: Slot, slots: list[Slot], earlier: Session | None) -> Plan:
        """Plan the lesson. An `earlier` session goes on in its own room, to which someone may have moved the class."""
        room, source = locate(self._rooms, (earlier or slot).room, None, self._own_source)
        return Plan(
            slot.class_name,
            source,
            starts=slot.starts,
            minutes=(slot.closes - slot.starts) / 60,
            resume=earlier.number if earlier else None,
            opens=slot.opens,
            ends=slot.ends,
            late_after=slot.late_after,
            staying=self._staying(slot, slots),
            room=earlier.room if earlier else room,
        )

    def _staying(self, slot: Slot, slots: list[Slot]) -> dict[str, str]:
        """Who may be in the room already. If nothing took the lesson before, that is its whole class."""
        before = next((one for one in reversed(slots) if one.starts < slot.starts and _same_room(one, slot)), None)
        if not before or slot.starts - before.ends > lifecycle.SHORT_BREAK:
            return {}
        with self._workspace.register() as register:
            taken = _taken_by(register, before)
        if taken:
            return dict.fromkeys(lifecycle.may_have_stayed(taken), before.class_name)
        students = read_directory(self._workspace).rosters.classes.get(before.class_name, ())
        return {student.id: before.class_name for student in students}

    def _record_missed(self, now: float) -> None:
        text, saved = timetable_text(self._workspace), _load_watch(self._workspace)
        watch, today = saved or _TimetableProgress(now, now, text), date.fromtimestamp(now)
        first = max(date.fromtimestamp(watch.until), today - LOOK_AHEAD * _DAY)
        passed = [slot for slot in self._slots(first, today) if watch.until < slot.closes <= now]
        known_then = read_timetable(watch.timetable).slots(first, today) if passed else []
        for slot in passed:
            with self._workspace.register() as register:
                taken, restored = _taken_by(register, slot), register.fact("restored") or 0
            failure = self._failures.pop((slot.class_name, slot.starts), None)
            at_that_time = (then for then in known_then if then.starts == slot.starts)
            was_known = any(then.class_name == slot.class_name or _same_room(then, slot) for then in at_that_time)
            if not taken and (failure or was_known):
                why = failure.cause if failure else AFTER_THE_BACKUP if slot.opens < restored else ""
                record_missed(self._workspace, slot.class_name, slot.starts, why, slot.room)
                self._tell(f"Not taken: {slot}.")
        # A clock that was wrongly far back must not bring in the years before the first run.
        moved = _TimetableProgress(watch.since, max(now, watch.since), text)
        if not saved or passed or text != watch.timetable or not 0 <= moved.until - watch.until < SAVE_EVERY:
            _save_watch(self._workspace, moved)


def _same_room(slot: Slot, other: Slot | RunnerStatus) -> bool:
    return slot.room.casefold() == other.room.casefold()


def _goes_on(taken: Roll, slot: Slot, now: float) -> bool:
    """An interrupted session goes on at once, and one that was stopped before the bell goes on at the bell."""
    stopped = taken.state is State.ENDED and bool(taken.session.source)
    return taken.state is State.INTERRUPTED or (stopped and (taken.ended or now) < slot.starts <= now)


def _taken_by(register: Register, slot: Slot) -> Roll | None:
    rolls = (register.roll(session) for session in reversed(register.sessions(slot.class_name, slot.day, slot.day)))
    return next((roll for roll in rolls if _covers(roll, slot)), None)


def _covers(roll: Roll, slot: Slot) -> bool:
    """Whether a session of the slot's class is that lesson's, whoever started it."""
    session = roll.session
    if session.starts == slot.starts:
        return True
    if roll.state is State.CANCELLED or not slot.starts - BY_HAND_AHEAD <= session.starts < slot.closes:
        return False
    if not session.source:
        return session.starts >= slot.opens
    if roll.ended is None:
        return not roll.timetabled or session.starts >= slot.opens
    return roll.ended > slot.starts
