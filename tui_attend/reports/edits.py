"""Turning what a teacher changed in a workbook into corrections, or into disputes where that would be a guess."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tui_attend.errors import AttendError
from tui_attend.people.names import tidy
from tui_attend.register.events import Event, Kind, Session
from tui_attend.register.roll import Line, Roll, State
from tui_attend.register.rules import standing
from tui_attend.register.store import Register
from tui_attend.reports.typed_status import parse_status
from tui_attend.reports.workbooks.baseline import Baseline
from tui_attend.reports.workbooks.reading import EditableCell, EditableField

AUTHOR = "workbook"
LONGEST_NOTE = 2_000


@dataclass(frozen=True)
class Correction:
    session: Session
    person: str
    name: str
    field: EditableField
    value: str


@dataclass
class SyncResult:
    """What came of reading workbooks back, and of writing those that were due."""

    corrections: list[Correction] = field(default_factory=list)
    disputed: list[Session] = field(default_factory=list)
    """The session of each new dispute."""
    written: list[str] = field(default_factory=list)
    problems: list[AttendError] = field(default_factory=list)
    held: list[int] = field(default_factory=list)
    """The dispute number of each workbook that contradicts itself, whether or not it was read before."""

    @property
    def sessions(self) -> list[Session]:
        """Those that it changed, or raised a question about."""
        return list(dict.fromkeys([*self.disputed, *(correction.session for correction in self.corrections)]))

    def add(self, other: "SyncResult") -> None:
        for name, values in vars(other).items():
            getattr(self, name).extend(values)


def take_edits(
    register: Register, edited: Mapping[int, Sequence[EditableCell]], edition: int, source: str, *, again: bool = False
) -> SyncResult:
    """Take in a workbook's cells, which are given by session. Taking the same edits twice changes nothing.

    `source` names the file. With `again`, it may be a later save of one that was read before, whose author may
    have changed their mind.
    """
    result, now = SyncResult(), time.time()
    with register.transaction():
        for number, cells in edited.items():
            if not again and all(cell.typed == cell.written for cell in cells):
                continue
            roll = register.roll(session := register.session(number))
            merge = _Merge(roll, register.events(number), edition, source, again, now)
            events = [event for cell in cells for event in merge.events_for(cell)]
            register.append(number, *events)
            names = roll.names
            for event in events:
                if event.kind is Kind.DISPUTED:
                    result.disputed.append(session)
                    continue
                person, status = event.person or "", event.detail.get("status")
                what = (EditableField.STATUS, status) if status else (EditableField.NOTE, event.reason)
                result.corrections.append(Correction(session, person, names[person], *what))
    return result


def sessions_in(register: Register, baseline: Baseline) -> list[Session]:
    """Those of a workbook's sessions that are in this register."""
    sessions = []
    for place in baseline.places:
        with suppress(AttendError):
            if int((session := register.session(place.session)).starts) == place.starts:
                sessions.append(session)
    return sessions


class _Merge:
    """A three-way merge for one session, of the workbook as written, the workbook now, and the register now."""

    def __init__(self, roll: Roll, events: Sequence[Event], edition: int, source: str, again: bool, now: float) -> None:
        self._roll, self._edition, self._source, self._again, self._now = roll, edition, source, again, now
        self._lines = {line.id: line for line in roll.lines}
        self._notes = {line.id: line.note for line in roll.lines}
        self._decided = {e.person: e.number for e in standing(events) if e.kind in (Kind.MARKED, Kind.REVIEWED)}
        self._taken: dict[tuple[str | None, str], list[Event]] = defaultdict(list)
        """What any copy of this edition has already said of each cell, whether or not it still stands."""
        for event in events:
            if event.detail.get("edition") == edition:
                self._taken[event.person, event.detail["field"]].append(event)

    def events_for(self, cell: EditableCell) -> Iterator[Event]:
        taken = self._taken.get((cell.person, cell.field), [])
        own = [event for event in taken if self._again and event.detail["source"] == self._source]
        before = own[-1].detail["typed"] if own else cell.written
        since = max((event.number for event in own if event.kind is Kind.MARKED), default=self._edition)
        typed = cell.typed[:LONGEST_NOTE]
        if typed == before or (not own and any(event.detail["typed"] == typed for event in taken)):
            return
        detail = {"edition": self._edition, "source": self._source, "field": cell.field, "typed": typed}
        line = self._lines.get(cell.person)
        if not line and not parse_status(typed):  # such as the teacher's own totals, below the table
            return
        try:
            if self._roll.state is State.CANCELLED:
                raise _Disputed("the session was cancelled")
            if not line:
                raise _Disputed("they were not on that session's roll")
            if cell.doubt:
                raise _Disputed(cell.doubt)
            if cell.field is EditableField.STATUS:
                yield from self._status(line, typed, before, since, detail)
            else:
                yield from self._note(line, typed, before, detail)
        except _Disputed as why:
            yield Event(Kind.DISPUTED, self._now, cell.person, AUTHOR, str(why), detail)

    def _status(self, line: Line, typed: str, before: str, since: int, detail: dict[str, object]) -> Iterator[Event]:
        if not (meant := parse_status(typed)):
            raise _Disputed("that is no status" if typed else "an empty cell is no status")
        status, remark = meant
        was = parse_status(before.removesuffix("?"))
        # Retyping a status changes nothing, but A over A? vouches for an absence.
        changed = not was or status != was[0] or before.endswith("?")
        if changed and (status != line.status or not line.confirmed):
            decided = self._decided.get(line.id)
            if decided and (decided > since or (was and was[0] != line.status)):
                raise _Disputed(f"the register has had a newer correction, to {line.status}")
            yield Event(Kind.MARKED, self._now, line.id, AUTHOR, line.note, detail | {"status": status})
        if remark and remark not in line.note:
            note = self._notes[line.id] = "; ".join(filter(None, (line.note, remark)))
            yield Event(Kind.NOTED, self._now, line.id, AUTHOR, note, detail)

    def _note(self, line: Line, typed: str, before: str, detail: dict[str, object]) -> Iterator[Event]:
        current = tidy(line.note)
        if typed != current:
            if current and current != before:
                raise _Disputed(f"the register has a newer note, “{current}”")
            remark = self._notes[line.id].removeprefix(line.note).removeprefix("; ")
            yield Event(Kind.NOTED, self._now, line.id, AUTHOR, "; ".join(filter(None, (typed, remark))), detail)


class _Disputed(Exception):
    """Why an edit is not applied."""
