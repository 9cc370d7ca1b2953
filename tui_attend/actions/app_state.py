"""What the views show, read off the UI thread. Parts that have not changed stay the same objects."""

import threading
from dataclasses import dataclass, field, replace

from tui_attend.actions.lookups import PendingMatch, review_queue
from tui_attend.actions.rooms import RoomState, states_of
from tui_attend.classes import sync_classes
from tui_attend.errors import explain
from tui_attend.files import stamp
from tui_attend.people.directory import read_directory
from tui_attend.people.rosters.folder import Rosters, archived_rosters
from tui_attend.register.events import Consent
from tui_attend.register.records import DETAILS_SAVED, ClassRecord, PersonRecord
from tui_attend.register.roll import Roll
from tui_attend.register.store import Register
from tui_attend.register.tables.database import Revision
from tui_attend.reports.disputes import Dispute, open_disputes
from tui_attend.rooms import list_cameras
from tui_attend.service.housekeeping import tidy_up
from tui_attend.service.status import ServiceStatus, serving
from tui_attend.session import client
from tui_attend.settings import Settings
from tui_attend.training.outcome import Training
from tui_attend.workspace import Workspace


@dataclass(frozen=True, eq=False)
class AppState:
    ready: bool = False
    """False until the workspace has been read."""
    settings: Settings = field(default_factory=Settings)
    rosters: Rosters = field(default_factory=lambda: Rosters({}, {}))
    records: dict[str, PersonRecord] = field(default_factory=dict)
    class_records: dict[str, ClassRecord] = field(default_factory=dict)
    archived: list[str] = field(default_factory=list)
    training: Training | None = None
    revision: Revision = Revision(-1, -1, -1)  # noqa: RUF009
    consents: dict[str, Consent] = field(default_factory=dict)
    roll: Roll | None = None
    """Of the running session, or else of the latest. With several rooms, of the one that is open."""
    queue: list[PendingMatch] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    serving: ServiceStatus | None = None

    def flag(self, person: str) -> str:
        """Empty also while someone new has yet to be trained."""
        return self.training.flag(person) if self.training and person in self.training.poses else ""


class StateReader:
    """The app asks when it is ready for more, so a stalled terminal piles nothing up."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._turn = threading.Lock()
        self._rosters_version: object = None
        self._revision: Revision | None = None
        self._roll_room: str | None = None
        self._queued_up_to: int | None = None
        self.state = AppState()
        self.chosen_room: str | None = None
        """The room that was opened from the overview."""
        self.rooms: list[RoomState] = []
        self.room: RoomState | None = None
        """The one that is open, or the only one."""
        self._cameras = {"": ""}
        self.failure: str | None = None
        self.training: Training | None = None

    def trained(self, training: Training) -> None:
        self.training = training

    def read(self) -> None:
        """A part that fails keeps its last value, and the others still update."""
        with self._turn:
            changes: dict[str, object] = {"ready": True, "training": self.training}
            failure = None
            for part in (self._settings, self._read_cameras, self._session, self._rosters, self._register):
                try:
                    changes |= part()
                except Exception as error:
                    failure = failure or str(explain(error))
            self.failure = failure
            if any(value is not getattr(self.state, name) for name, value in changes.items()):
                self.state = replace(self.state, **changes)  # type: ignore[arg-type]

    def _session(self) -> dict[str, object]:
        before, running = (
            {room.name for room in self.rooms if room.live},
            client.running(self._workspace, client.QUICK_TIMEOUT),
        )
        if before - {live.room for live in running} or not self.state.ready:
            tidy_up(self._workspace)  # a runner may have been killed
        with self._workspace.register() as register:
            rooms = self.rooms = states_of(self._cameras, running, register)
        self.room = next((room for room in rooms if len(rooms) == 1 or room.name == self.chosen_room), None)
        service = serving(self._workspace)
        return {} if service == self.state.serving else {"serving": service}

    def _read_cameras(self) -> dict[str, object]:
        self._cameras = list_cameras(self._workspace)
        return {}

    def _settings(self) -> dict[str, object]:
        settings = self._workspace.settings()
        return {} if settings == self.state.settings else {"settings": settings}

    def _rosters(self) -> dict[str, object]:
        files = {path.name: stamp(path.lstat()) for path in self._workspace.rosters.glob("[!.]*")}
        with self._workspace.register() as register:
            version = files, register.fact(DETAILS_SAVED)
        if version == self._rosters_version:
            return {}
        sync_classes(self._workspace)
        directory = read_directory(self._workspace)
        rosters, self._rosters_version = directory.rosters, version
        if rosters.files.keys() != self.state.rosters.files.keys():  # perhaps a class was renamed
            self._revision = self._queued_up_to = None
        return {
            "rosters": rosters,
            "records": directory.records,
            "class_records": directory.class_records,
            "archived": list(archived_rosters(self._workspace)),
        }

    def _register(self) -> dict[str, object]:
        state = self.state
        with self._workspace.register() as register:
            revision = register.revision()
            running = self.room and self.room.live and self.room.live.session
            room = self.room.name if self.room and len(self.rooms) > 1 else None
            changes: dict[str, object] = {}
            is_stale = revision != self._revision or room != self._roll_room
            if is_stale or (running and state.roll and state.roll.session.number != running):
                session = register.session(running) if running else register.latest(room=room)
                changes = {"revision": revision, "roll": session and register.roll(session)}
            if revision.consents != state.revision.consents:
                changes["consents"] = register.consents()
            if state.ready and revision.events != self._queued_up_to:  # not before the first paint: it may be long
                changes["disputes"] = open_disputes(self._workspace)
                changes["queue"] = self._queue(register, revision.events)
        self._revision, self._roll_room = revision, room
        return changes

    def _queue(self, register: Register, newest: int) -> list[PendingMatch]:
        """Only sessions with new events are worked out again."""
        since = self._queued_up_to if self._queued_up_to and self._queued_up_to < newest else 0
        changed = register.sessions_changed_since(since) if since else None
        kept = [each for each in self.state.queue if changed is not None and each.roll.session.number not in changed]
        queue = sorted([*kept, *review_queue(self._workspace, changed)], key=lambda each: each.doubt.seen)
        self._queued_up_to = newest
        return queue
