"""Every check, in turn. One that fails stops no other."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from tui_attend.doctor import machine, records
from tui_attend.doctor.finding import Finding, Level
from tui_attend.doctor.rooms import check_cameras
from tui_attend.errors import explain
from tui_attend.service.todo import NOTHING_TO_DO, TaskKind, list_tasks
from tui_attend.workspace import Workspace

_PROBLEMS = {TaskKind.BROKEN_ROSTER}
"""These stop attendance from being taken. Other tasks are warnings."""


def examine(workspace: Workspace, source: str | None = None, room: str | None = None) -> Iterator[Finding]:
    """Run every check, and yield findings as they come. The camera is last, and takes a few seconds."""
    checks: dict[str, Callable[[Workspace], Iterable[Finding]]] = {
        "Models": machine.check_models,
        "Disk": machine.check_disk,
        "Clock": machine.check_clock,
        "Permissions": machine.check_permissions,
        "Logout": machine.check_logout,
        "Register": records.check_register,
        "To do": check_tasks,
        "Rosters": records.check_rosters,
        "Timetable": records.check_timetable,
        "Often missed": records.check_often_missed,
        "Leavers": records.check_leavers,
        "Backup": records.check_backup,
        "Camera": partial(check_cameras, source=source, room=room),
    }
    for topic, check in checks.items():
        try:
            yield from check(workspace)
        except Exception as error:
            explained = explain(error)
            yield Finding(topic, Level.PROBLEM, explained.cause, explained.remedy)


def check_tasks(workspace: Workspace) -> Iterator[Finding]:
    findings = [
        Finding("To do", Level.PROBLEM if task.kind in _PROBLEMS else Level.WARNING, task.about, task.remedy)
        for task in list_tasks(workspace)
    ]
    yield from findings or [Finding("To do", Level.OK, NOTHING_TO_DO)]
