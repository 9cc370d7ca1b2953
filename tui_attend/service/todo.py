"""The list of what needs doing, which `status`, `doctor` and the app all show. Light to import."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from tui_attend.failures import Job, failures
from tui_attend.people.directory import read_directory
from tui_attend.register.events import Session
from tui_attend.reports.disputes import open_disputes
from tui_attend.service.open_sessions import Unfinished, open_sessions
from tui_attend.text import format_time, pluralise, some_of
from tui_attend.workspace import Workspace

NOTHING_TO_DO = "Nothing needs doing."
SESSIONS_LISTED = 10
"""Of each kind, the newest. Older ones are counted, and come up as these are dealt with."""


class TaskKind(StrEnum):
    """In order of urgency. Programs read the values."""

    BROKEN_ROSTER = "broken_roster"
    DEAD_CAMERA = "dead_camera"
    CAMERA_FAILED = "camera_failed"
    NOT_TAKEN = "not_taken"
    INTERRUPTED = "interrupted"
    BACKUP_FAILED = "backup_failed"
    MAIL_FAILED = "mail_failed"
    HOOK_FAILED = "hook_failed"
    REVIEW = "review"
    HELD_WORKBOOK = "held_workbook"
    DISPUTED_EDIT = "disputed_edit"
    UNMARKED = "unmarked"
    UNCONFIRMED = "unconfirmed"
    NO_PHOTOS = "no_photos"


@dataclass(frozen=True)
class Task:
    kind: TaskKind
    about: str
    command: str
    """The remedy, or the first step of it."""
    advice: str = ""
    """What to do before the command, if anything."""
    session: Session | None = None
    people: tuple[str, ...] = ()

    @property
    def remedy(self) -> str:
        return f"{self.advice} Then run `{self.command}`." if self.advice else f"Run `{self.command}`."

    def as_json(self) -> dict[str, object]:
        session = self.session
        which = {"class": session and session.class_name, "session": session and session.number}
        return {"kind": self.kind, "about": self.about, "command": self.command, **which, "people": self.people}


_SESSION_WORDS = {
    Unfinished.CAMERA_FAILED: "the camera failed; {} unmarked",
    Unfinished.NOT_TAKEN: "not taken; {} unmarked",
    Unfinished.INTERRUPTED: "interrupted; {} unmarked",
    Unfinished.UNMARKED: "{} unmarked",
    Unfinished.UNCONFIRMED: "{} absent but not confirmed",
}
_JOBS = {
    Job.CAMERA_CHECK: (TaskKind.DEAD_CAMERA, "", "tui-attend doctor"),
    Job.BACKUP: (TaskKind.BACKUP_FAILED, "The last backup failed. ", "tui-attend backup"),
    Job.MAIL: (TaskKind.MAIL_FAILED, "", "tui-attend mail send"),
    Job.HOOK: (TaskKind.HOOK_FAILED, "", "tui-attend mail send"),
}


def list_tasks(workspace: Workspace) -> list[Task]:
    """Return what needs a person, the most urgent first."""
    tasks = [*_session_tasks(workspace), *_edit_tasks(workspace), *_people_tasks(workspace)]
    for job, (kind, opening, command) in _JOBS.items():
        tasks += [Task(kind, opening + error.cause, command, error.remedy) for error in failures(workspace, job)]
    return sorted(tasks, key=lambda task: list(TaskKind).index(task.kind))


def task_lines(tasks: list[Task]) -> list[str]:
    lines = [line for task in tasks for line in (f"- {task.about}", f"  {task.remedy}")]
    return ["", "To do:", *lines] if tasks else [NOTHING_TO_DO]


def _session_tasks(workspace: Workspace) -> Iterator[Task]:
    found = open_sessions(workspace)
    if matches := sum(found.pop(Unfinished.REVIEW).values()):
        about = f"{pluralise(matches, 'unsure match', 'unsure matches')} to review."
        yield Task(TaskKind.REVIEW, about, "tui-attend review list")
    with workspace.register() as register:
        listed = {why: [*map(register.session, sorted(found[why], reverse=True)[:SESSIONS_LISTED])] for why in found}
    for why, sessions in listed.items():
        older = len(found[why]) - len(sessions)
        for session in sessions:
            what = _SESSION_WORDS[why].format(found[why][session.number])
            more = f" Also {pluralise(older, 'earlier session')}." if older and session is sessions[-1] else ""
            about = f"{session.class_name}, {format_time(session.starts, day=True)}: {what}.{more}"
            yield Task(TaskKind(why), about, _command(why, session), session=session)


def _command(why: Unfinished, session: Session) -> str:
    """Return the command that finishes a session."""
    which = f"{shlex.quote(session.class_name)} --session {session.number}"
    return f"tui-attend confirm {which}" if why is Unfinished.UNCONFIRMED else f"tui-attend mark {which} ID STATUS"


def _edit_tasks(workspace: Workspace) -> Iterator[Task]:
    disputes, command = open_disputes(workspace), "tui-attend edits list"
    for dispute in (dispute for dispute in disputes if dispute.held):
        about = f"{dispute.session.class_name}, {dispute.source}: {dispute.problem}"
        yield Task(TaskKind.HELD_WORKBOOK, about, command, session=dispute.session)
    if edits := sum(not dispute.held for dispute in disputes):
        yield Task(TaskKind.DISPUTED_EDIT, f"{pluralise(edits, 'edit')} not applied.", command)


def _people_tasks(workspace: Workspace) -> Iterator[Task]:
    directory = read_directory(workspace)
    for name, error in directory.rosters.broken.items():
        yield Task(TaskKind.BROKEN_ROSTER, error.cause, f"tui-attend roster show {shlex.quote(name)}", error.remedy)
    if workspace.faces_out_of_reach():  # then finding no photos proves nothing
        return
    if people := [id for id in directory.current if directory.may_match(id) and not directory.photos(id)]:
        about = f"No photos of {some_of([f'{directory.current[id].name} ({id})' for id in people], 3)}."
        yield Task(TaskKind.NO_PHOTOS, about, f"tui-attend enroll {shlex.quote(people[0])}", people=tuple(people))
