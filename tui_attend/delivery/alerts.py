"""Telling the admin of a fault, by mail and through the hook. Each cause is told once, until it has been put right."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from tui_attend.delivery.smtp import compose
from tui_attend.errors import AttendError
from tui_attend.failures import Job, failures, set_failures
from tui_attend.outbox import Audience, Outbox
from tui_attend.register.events import Session
from tui_attend.register.roll import Roll, State
from tui_attend.rooms import OWN_CAMERA
from tui_attend.text import format_time, pluralise, some_of
from tui_attend.workspace import Workspace

LITTLE_SPACE = 1_000_000_000
SPACE_REGAINED = 1.5 * LITTLE_SPACE
"""Well above the limit, so that a disk that hovers there is told of once."""
FREE_SPACE = "Free some space, or move old backups elsewhere. A full disk saves no marks."
_MARK_BY_HAND = "Nobody is absent because of it. `tui-attend status` lists the registers to take by hand."


class AlertKind(StrEnum):
    """Hooks read the values."""

    DEAD_CAMERA = "dead_camera"
    NOT_TAKEN = "not_taken"
    DISK_FILLING = "disk_filling"
    BACKUP_FAILED = "backup_failed"
    TEST = "test"


@dataclass(frozen=True)
class Alert:
    """It names no student, since a hook may pass it to another's service."""

    kind: AlertKind
    title: str
    text: str
    room: str | None = None

    def as_mail(self, workspace: Workspace) -> bytes:
        return compose(f"tui-attend: {self.title}", [self.text, "", f"{os.uname().nodename}: {workspace.root}"])

    def as_json(self, workspace: Workspace, now: float) -> bytes:
        at = datetime.fromtimestamp(now).astimezone().isoformat(timespec="seconds")
        return json.dumps({**vars(self), "at": at, "workspace": str(workspace.root)}).encode() + b"\n"


class Alerter:
    def __init__(self, workspace: Workspace, outbox: Outbox, now: float) -> None:
        self._workspace, self._outbox, self._now = workspace, outbox, now
        self._settings = workspace.settings()

    def check_machine(self) -> None:
        free = shutil.disk_usage(self._workspace.root).free
        if free < LITTLE_SPACE:
            text = f"{free / 1e9:.1f} GB are free. {FREE_SPACE}"
            self._raise("disk", Alert(AlertKind.DISK_FILLING, "The disk is filling up", text))
        elif free > SPACE_REGAINED:
            self._clear("disk")
        for error in (failed := failures(self._workspace, Job.BACKUP)):
            self._raise("backup", Alert(AlertKind.BACKUP_FAILED, "The backup failed", str(error)))
        if not failed:
            self._clear("backup")

    def check_lessons(self, rolls: Sequence[Roll]) -> None:
        """Judge each lesson once. Those that were not taken for one reason share an alert."""
        missed = defaultdict[str, list[Session]](list)
        for roll in rolls:
            session = roll.session
            topic = f"judged {session.number} {session.starts}"
            if roll.state not in (State.ENDED, State.NOT_TAKEN) or self._outbox.sent_version(topic) is not None:
                continue
            self._outbox.note_sent(topic)
            if roll.state is State.NOT_TAKEN:
                missed[roll.why_not_taken or "tui-attend was not running."].append(session)
            elif roll.camera_failed:
                faults = some_of(list(dict.fromkeys(outage.reason for outage in roll.outages)))
                self._camera_failed(session.room, f"In {_lesson(session)}: {faults}. {_MARK_BY_HAND}")
            elif session.source:
                self.clear_camera(session.room)
        for why, sessions in missed.items():
            title = f"{pluralise(len(sessions), 'lesson was', 'lessons were')} not taken"
            lessons = some_of([_lesson(session) for session in sessions], 20, "; ")
            self._tell(Alert(AlertKind.NOT_TAKEN, title, f"{lessons}: {why} {_MARK_BY_HAND}"))

    def cameras_checked(self, found: Mapping[str, AttendError | None]) -> None:
        """Take the result of each room's check before its first lesson."""
        for room, error in found.items():
            if error:
                when = f"{room or OWN_CAMERA}, {format_time(self._now, day=True)}"
                self._list_camera(room, AttendError(f"{when}: {error.cause}", error.remedy))
                self._camera_failed(room, f"It was checked before the day's first lesson. {error}")
            else:
                self.clear_camera(room)

    def _camera_failed(self, room: str, text: str) -> None:
        title = f"The camera in {room} has failed" if room else "The camera has failed"
        self._raise(f"camera {room.casefold()}", Alert(AlertKind.DEAD_CAMERA, title, text, room))

    def clear_camera(self, room: str) -> None:
        """Forget a camera's fault, so that its next one is told."""
        self._list_camera(room, None)
        self._clear(f"camera {room.casefold()}")

    def _list_camera(self, room: str, error: AttendError | None) -> None:
        """Put a camera on the to-do list, or take it off."""
        dead = self._outbox.fact("dead cameras") or {}
        dead.pop(room.casefold(), None)
        dead |= {room.casefold(): list(error.args)} if error else {}
        self._outbox.set_fact("dead cameras", dead)
        set_failures(self._workspace, Job.CAMERA_CHECK, [AttendError(*each) for each in dead.values()])

    def _raise(self, cause: str, alert: Alert) -> None:
        if self._settings.alerts_are_on and not self._outbox.fact(f"told {cause}"):
            self._outbox.set_fact(f"told {cause}", True)
            self._tell(alert)

    def _clear(self, cause: str) -> None:
        self._outbox.set_fact(f"told {cause}", None)

    def _tell(self, alert: Alert) -> None:
        workspace, name = self._workspace, os.urandom(8).hex()
        if self._settings.admin_email and self._settings.mail_is_on:
            self._outbox.offer(f"alert {name}", name, Audience.ADMIN, lambda: alert.as_mail(workspace), 0)
        if self._settings.alert_command:
            self._outbox.offer(f"hook {name}", name, Audience.HOOK, lambda: alert.as_json(workspace, self._now), 0)


def _lesson(session: Session) -> str:
    return f"{session.class_name}, {format_time(session.starts, day=True)}"
