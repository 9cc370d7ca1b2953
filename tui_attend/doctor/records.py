"""Checks of what the workspace holds."""

import time
from collections.abc import Iterator
from datetime import date

from tui_attend.backup.catalogue import known_copies
from tui_attend.doctor.finding import Finding, Level
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import HOW_TO_FILE_LOOSE, LOOSE, loose_files
from tui_attend.people.privacy_log import LOSS, damage_error, salvage_log
from tui_attend.people.withdrawals import unfinished_erasures
from tui_attend.privacy.leavers import leavers
from tui_attend.register.tables.database import HOW_TO_RESTORE
from tui_attend.reports.often_missed import RECENT_WEEKS, often_missed
from tui_attend.service.status import serving
from tui_attend.service.systemd import unit_path
from tui_attend.text import pluralise, some_of
from tui_attend.timetable.file import load_timetable
from tui_attend.workspace import Workspace

BACKUP_DAYS = 30


def check_register(workspace: Workspace) -> Iterator[Finding]:
    with workspace.register() as register:
        sound = register.is_sound()
    if sound:
        yield Finding("Register", Level.OK, "It is whole.")
    else:
        yield Finding("Register", Level.PROBLEM, "It is damaged.", HOW_TO_RESTORE)
    if (log := salvage_log(workspace)).damaged or log.get(LOSS):
        error = damage_error(workspace, log)
        yield Finding("Register", Level.PROBLEM, error.cause, error.remedy)
    if waiting := list(unfinished_erasures(workspace)):
        remedy = "Connect the share or disk that holds faces/, then run `tui-attend status`, which finishes it."
        yield Finding("Register", Level.PROBLEM, f"The erasure of {some_of(waiting)} is not finished.", remedy)


def check_rosters(workspace: Workspace) -> Iterator[Finding]:
    rosters = (directory := read_directory(workspace)).rosters
    findings = []
    if loose := loose_files(directory.face_folders.problems):
        findings.append(Finding("Rosters", Level.WARNING, f"Nobody owns {some_of(loose)}.", HOW_TO_FILE_LOOSE))
    if stray := [problem.where for problem in directory.face_folders.problems if problem.reason != LOOSE]:
        remedy = "Name each folder by its person's ID, or delete it: no retention period reaches it."
        findings.append(Finding("Rosters", Level.WARNING, f"Nobody owns {some_of(stray)}.", remedy))
    if not (rosters.classes or rosters.broken or findings):
        findings.append(Finding("Rosters", Level.WARNING, "There is no class.", "Run `tui-attend roster import`."))
    sizes = f"{pluralise(len(rosters.people), 'student')} in {pluralise(len(rosters.classes), 'class', 'classes')}."
    yield from findings or [Finding("Rosters", Level.OK, sizes)]


def check_timetable(workspace: Workspace) -> Iterator[Finding]:
    timetable, service = load_timetable(workspace), serving(workspace)
    findings = [Finding("Timetable", Level.PROBLEM, error.cause, error.remedy) for error in timetable.problems]
    upcoming = timetable.upcoming(time.time())
    if timetable.lessons and not upcoming:
        remedy = "Add the next term with `tui-attend timetable term`."
        findings.append(Finding("Timetable", Level.WARNING, "No lesson is still to come.", remedy))
    if upcoming and not service:
        remedy = "Run `tui-attend service install`."
        if (unit := unit_path(workspace)).exists():
            remedy = f"`journalctl --user -u {unit.name}` says why. `tui-attend service install` starts it again."
        findings.append(Finding("Timetable", Level.PROBLEM, "`serve` is not running, so no lesson starts.", remedy))
    for problem in service.problems if service else ():
        if problem not in map(str, timetable.problems):
            findings.append(Finding("Timetable", Level.PROBLEM, problem, "`serve` tries again by itself."))
    well = f"Next: {upcoming[0]}." if upcoming else "There is none: sessions are started by hand."
    yield from findings or [Finding("Timetable", Level.OK, well)]


def check_often_missed(workspace: Workspace) -> Iterator[Finding]:
    findings = [
        Finding(
            "Often missed",
            Level.WARNING,
            f"The camera missed {each.student.name} in {each.missed} of {each.attended} recent sessions.",
            f"Add poses from this camera with `tui-attend enroll {each.student.id}`.",
        )
        for each in often_missed(workspace)
    ]
    yield from findings or [Finding("Often missed", Level.OK, f"Nobody, in the last {RECENT_WEEKS} weeks.")]


def check_leavers(workspace: Workspace) -> Iterator[Finding]:
    if read_directory(workspace).rosters.broken:
        yield Finding("Leavers", Level.UNKNOWN, "Who has left cannot be told.", "Put the rosters right first.")
    elif kept := [leaver.student.id for leaver in leavers(workspace) if not leaver.erased_on]:
        remedy = "Run `tui-attend leavers --erase`, or set `erase_leavers_after_days`."
        yield Finding("Leavers", Level.WARNING, f"In no class, but with photos: {some_of(kept)}.", remedy)
    else:
        yield Finding("Leavers", Level.OK, "No leaver's photos are kept without a limit.")


def check_backup(workspace: Workspace) -> Iterator[Finding]:
    made = [copy.made for copy in known_copies(workspace).values() if copy.is_backup and copy.is_whole]
    if made and time.time() - max(made) < BACKUP_DAYS * 86_400:
        yield Finding("Backup", Level.OK, f"The last was made on {date.fromtimestamp(max(made))}.")
    else:
        remedy = "Run `tui-attend backup FOLDER`, with a folder on another disk."
        yield Finding("Backup", Level.WARNING, f"None was made in the last {BACKUP_DAYS} days.", remedy)
