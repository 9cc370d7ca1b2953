"""Checks of the PC itself."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from shlex import quote

from tui_attend.delivery.alerts import FREE_SPACE, LITTLE_SPACE
from tui_attend.doctor.finding import Finding, Level
from tui_attend.errors import AttendError
from tui_attend.files import try_writing
from tui_attend.reports.class_folders import class_folder
from tui_attend.service import systemd
from tui_attend.vision.engine_specs import RECOMMENDED
from tui_attend.vision.models import HOW_TO_GET_THEM, liveness_warning, require_models
from tui_attend.workspace import Workspace

NO_SPACE = 100_000_000
CLOCK_SLACK = 3600


def check_models(workspace: Workspace) -> Iterator[Finding]:
    engine = workspace.settings().engine
    require_models(engine)
    if engine == RECOMMENDED:
        yield Finding("Models", Level.OK, f"Both files of the {engine} engine are whole.")
    else:
        yield Finding(
            "Models", Level.WARNING, f"The {engine} engine misses more faces than {RECOMMENDED}.", HOW_TO_GET_THEM
        )
    if warning := liveness_warning():
        yield Finding("Liveness", Level.WARNING, warning, HOW_TO_GET_THEM)


def check_disk(workspace: Workspace) -> Iterator[Finding]:
    free = shutil.disk_usage(workspace.root).free
    level = Level.PROBLEM if free < NO_SPACE else Level.WARNING if free < LITTLE_SPACE else Level.OK
    remedy = "" if level is Level.OK else FREE_SPACE
    yield Finding("Disk", level, f"{free / 1e9:,.1f} GB are free.", remedy)


def check_clock(workspace: Workspace) -> Iterator[Finding]:
    now = f"It is {datetime.now().astimezone():%a %Y-%m-%d %H:%M %Z}"
    how = "Run `sudo timedatectl set-ntp true`."
    with workspace.register() as register:
        last = register.last_capture()
    if last > time.time() + CLOCK_SLACK:
        found = f"{now}, but a session ran on {datetime.fromtimestamp(last):%Y-%m-%d %H:%M}."
        yield Finding("Clock", Level.PROBLEM, found, f"Set the clock. {how}")
        return
    try:
        synchronised = systemd.ask("timedatectl", "show", "--property=NTPSynchronized", "--value") == "yes"
    except AttendError:
        yield Finding("Clock", Level.UNKNOWN, f"{now}.", "Compare that with the school's bell.")
        return
    if not synchronised:
        yield Finding("Clock", Level.WARNING, f"{now}, and no time server keeps it right.", how)
    elif time.tzname == ("UTC", "UTC"):
        remedy = "Unless that is the school's time all year, run `sudo timedatectl set-timezone Area/City`."
        yield Finding("Clock", Level.WARNING, f"{now}: no local time zone is set.", remedy)
    else:
        yield Finding("Clock", Level.OK, f"{now}, by a time server.")


def check_permissions(workspace: Workspace) -> Iterator[Finding]:
    private = [workspace.faces, workspace.rosters, workspace.state, workspace.backups]
    private += [workspace.settings_file, workspace.rooms_file]
    private += [*workspace.root.glob(f"{workspace.register_file.name}*")]
    findings = []
    for path in (path for path in private if path.exists()):
        if path.stat().st_mode & 0o077:
            remedy = f"Run `chmod go= {quote(str(path))}`."
            findings.append(Finding("Permissions", Level.PROBLEM, f"Other accounts may use {path.name}.", remedy))
    owner = workspace.root.stat().st_uid
    inside = (*private, *workspace.faces.glob("*"), *workspace.rosters.glob("*"), *workspace.state.glob("*"))
    for path in inside:
        with suppress(FileNotFoundError):
            if path.stat().st_uid != owner or not os.access(path, os.R_OK | os.W_OK):
                found = f"{path} is not the workspace owner's to write, as happens after sudo."
                root = quote(str(workspace.root))
                remedy = f"Run `sudo chown -R $USER: {root}` and `chmod -R u+rw {root}`."
                findings.append(Finding("Permissions", Level.PROBLEM, found, remedy))
                break
    findings += _unwritable(workspace)
    yield from findings or [
        Finding("Permissions", Level.OK, "Only the owner can read faces, rosters and the register.")
    ]


def _unwritable(workspace: Workspace) -> Iterator[Finding]:
    """Try a real write wherever workbooks and backups go, since a share may refuse what its permissions allow."""
    with workspace.register() as register:
        names = register.class_names()
    reports = workspace.reports if os.path.exists(workspace.reports) else workspace.reports.parent  # noqa: PTH110
    class_folders = filter(os.path.exists, (class_folder(workspace, name) for name in names))
    for what, folders, remedy in (
        ("Workbooks", (reports, *class_folders), "Mount the shared folder, or change the `reports_folder` setting."),
        ("Backups", filter(os.path.lexists, [workspace.backups]), "Mount its disk, or change its permissions."),
    ):
        for folder in folders:
            try:
                try_writing(folder)
            except OSError as error:
                found = f"{what} cannot be written to {folder}: {error.strerror}."
                yield Finding("Permissions", Level.PROBLEM, found, remedy)
                break


def check_logout(workspace: Workspace) -> Iterator[Finding]:
    if systemd.unit_path(workspace).exists() and not systemd.lingers():
        found = "The service neither starts at boot nor outlives your login."
        yield Finding("Logout", Level.PROBLEM, found, systemd.how_to_linger())
        return
    try:
        config = systemd.ask("systemd-analyze", "cat-config", "systemd/logind.conf")
    except AttendError:
        remedy = "Start a session, log out and in, and see if `tui-attend status` still shows it."
        yield Finding("Logout", Level.UNKNOWN, "Whether a session outlives your login cannot be told.", remedy)
        return
    # The file shows the distribution's default in a comment.
    set_to = re.findall(r"^\s*KillUserProcesses\s*=\s*(\w+)", config, re.M)
    kills = (set_to or re.findall(r"^#KillUserProcesses=(\w+)", config, re.M) or ["no"])[-1]
    if kills.lower() in ("yes", "true", "on", "1"):
        remedy = "Use the timetable with `tui-attend service install`, or set KillUserProcesses=no in logind.conf."
        yield Finding("Logout", Level.WARNING, "Logging out ends any session that you started by hand.", remedy)
    else:
        yield Finding("Logout", Level.OK, "A session goes on when you log out.")
