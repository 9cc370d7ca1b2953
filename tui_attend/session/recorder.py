"""From what the camera saw to events in the register."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterable

import cv2

from tui_attend.errors import explain
from tui_attend.files import private_folder, write_atomically
from tui_attend.people.crops import crop_path
from tui_attend.register.events import Event, Kind, Session
from tui_attend.register.store import Register
from tui_attend.session.exclusions import Exclusions
from tui_attend.text import pluralise
from tui_attend.training.outcome import Training
from tui_attend.vision.faces import Image
from tui_attend.vision.sightings import Doubtful, Recognised, Sighting
from tui_attend.vision.sources.frame import Trouble
from tui_attend.workspace import Workspace

HEARTBEAT_EVERY = 5.0
CONSENT_EVERY = 0.5
DOUBTS_FOR_A_CANDIDATE = 2
"""Keeps the review queue short when one unsure face comes and goes all lesson. Further ones count as unrecognised."""

log = logging.getLogger(__name__)


class Recorder:
    """Takes times on the source's clock. Events that cannot be written, as on a full disk, wait and are tried again."""

    def __init__(self, workspace: Workspace, register: Register, session: Session, origin: float) -> None:
        self._workspace, self._register, self._session, self._origin = workspace, register, session, origin
        self._waiting: list[tuple[Event, Image | None]] = []
        self._seats = register.seats(session.number)
        self._new_seats: dict[str, str] = {}
        self._excluded: dict[str, str | None] = {}
        self._first_seen: dict[str, float] = {}
        self._doubts: Counter[frozenset[str]] = Counter()
        self._trouble: str | None = None
        self._exclusions = Exclusions(workspace, register)
        self._next_heartbeat = self._next_consent = self._now = 0.0
        for event in register.events(session.number):  # a resumed session has some
            if event.person and event.kind in (Kind.EXCLUDED, Kind.INCLUDED):
                self._excluded[event.person] = event.reason or None
            elif event.person and event.kind is Kind.SEEN:
                self._first_seen[event.person] = event.at
        self._on_disk = set(self._first_seen)
        self.failure: str | None = None

    def may_name(self, person: str) -> bool:
        """The screen names only those whom the register holds."""
        return person in self._on_disk and not self._excluded.get(person)

    def trained(self, training: Training, at: float) -> None:
        """Note who can be recognised from now on."""
        roster = {student.id: student.name for student in training.rosters.students(self._session.class_name)}
        for person in roster.keys() - self._seats.keys():
            self._seats[person] = self._new_seats[person] = roster[person]
            self._exclude(person, "not on the roster", self._session.opens - self._origin)
        self._exclusions.untrained = {
            person: training.why_unmarkable(person) if person in roster else "left the roster" for person in self._seats
        }
        self._note_exclusions(at)

    def camera(self, trouble: Trouble | None, at: float) -> None:
        reason = trouble.reason if trouble else None
        if reason != self._trouble:
            self._trouble = reason
            if trouble:
                self._add(Event(Kind.OUTAGE, self._origin + trouble.since, reason=trouble.reason))
            else:
                self._add(Event(Kind.RECOVERED, self._origin + at))

    def sighted(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            self._heed_consent()
            seen = self._origin + sighting.first_seen
            if isinstance(sighting, Recognised):
                # Once each, unless a track that was settled later shows that they came earlier.
                if self._markable(sighting.person) and seen < self._first_seen.get(sighting.person, float("inf")):
                    self._first_seen[sighting.person] = seen
                    detail = {"decided": self._origin + sighting.decided, "score": round(float(sighting.score), 3)}
                    detail |= {"photo": True} if sighting.photo else {}
                    self._add(Event(Kind.SEEN, seen, sighting.person, detail=detail))
            elif isinstance(sighting, Doubtful):
                self._doubt(sighting, seen)
            else:
                self._unrecognised(seen, sighting.could_be)

    def end(self, kind: Kind, at: float) -> None:
        """Check `saved` afterwards, and `flush` until it is."""
        self._heed_consent()
        self._add(Event(kind, self._origin + at))
        self._next_heartbeat = self._next_consent = float("inf")
        self.flush(at)

    @property
    def saved(self) -> bool:
        return not self._waiting

    def flush(self, at: float) -> None:
        self._now = at
        try:
            if at >= self._next_consent:
                self._next_consent = at + CONSENT_EVERY
                self._heed_consent()
            self._write()
            if at >= self._next_heartbeat:
                self._register.heartbeat(self._session.number, self._origin + at)
                self._next_heartbeat = at + HEARTBEAT_EVERY
            self.failure = None
        except sqlite3.OperationalError as error:
            marks = pluralise(len(self._first_seen.keys() - self._on_disk), "mark is", "marks are")
            self.failure = f"{marks} waiting to be saved. {explain(error)}"

    def _doubt(self, doubt: Doubtful, seen: float) -> None:
        candidates = [[person, round(float(score), 3)] for person, score in doubt.candidates if self._markable(person)]
        people = frozenset(person for person, _ in doubt.candidates if self._markable(person))
        if not people:
            self._unrecognised(seen, people)
        elif any(seen < self._first_seen.get(person, float("inf")) for person in people):
            self._doubts[people] += 1
            if self._doubts[people] <= DOUBTS_FOR_A_CANDIDATE * len(people):
                detail = {"candidates": candidates} | ({"picture": True} if doubt.picture else {})
                self._add(Event(Kind.DOUBT, seen, detail=detail), doubt.crop)
            else:
                self._unrecognised(seen, people)

    def _unrecognised(self, seen: float, could_be: frozenset[str] | None) -> None:
        detail = {} if could_be is None else {"could_be": sorted(filter(self._markable, could_be))}
        self._add(Event(Kind.UNRECOGNISED, seen, detail=detail))

    def _markable(self, person: str) -> bool:
        return person in self._seats and not self._excluded.get(person) and not self._exclusions.reason(person)

    def _heed_consent(self) -> None:
        if self._exclusions.refresh():
            self._note_exclusions(self._now)

    def _note_exclusions(self, at: float) -> None:
        for person in self._seats:
            self._exclude(person, self._exclusions.reason(person), at)

    def _exclude(self, person: str, reason: str | None, at: float) -> None:
        if reason != self._excluded.get(person):
            self._excluded[person] = reason
            self._add(Event(Kind.EXCLUDED if reason else Kind.INCLUDED, self._origin + at, person, reason=reason or ""))

    def _add(self, event: Event, crop: Image | None = None) -> None:
        self._waiting.append((event, crop))

    def _write(self) -> None:
        if not self._waiting:
            return
        with self._register.transaction():
            self._register.seat(self._session.number, self._new_seats)
            numbers = self._register.append(self._session.number, *(event for event, _ in self._waiting))
        written, self._waiting, self._new_seats = self._waiting, [], {}
        for number, (event, crop) in zip(numbers, written, strict=True):
            if event.kind is Kind.SEEN and event.person:
                self._on_disk.add(event.person)
            elif crop is not None:
                self._keep_crop(number, crop)

    def _keep_crop(self, doubt: int, crop: Image) -> None:
        if not self._exclusions.allow_crops(set(self._seats)):
            return
        path = crop_path(self._workspace, self._session.number, doubt)
        try:
            private_folder(path.parent, parents=0)
            write_atomically(path, cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes())
            self._heed_consent()  # an opt-out may have swept the folder while this one was being written
            if not self._exclusions.allow_crops(set(self._seats)):
                path.unlink(missing_ok=True)
        except OSError:
            log.exception("A review crop could not be kept")
