"""What the fault tests ask of a workspace."""

import openpyxl

from tests.support import eventually, invoke, statuses
from tui_attend.actions import corrections
from tui_attend.session import client


def roll(workspace, class_name="lab"):
    return corrections.read_roll(workspace, corrections.find_session(workspace, class_name))


def start(workspace):
    invoke(workspace, "session", "start", "lab")
    return client.status(workspace).process


def arrives(workspace, camera, person):
    camera.show(person)
    eventually(lambda: statuses(workspace).get(person) == "present", 90)
    camera.show(None)


def workbook_rows(workspace):
    path = workspace.reports / "lab" / f"{roll(workspace).session.day}.xlsx"
    return list(openpyxl.load_workbook(path).active.iter_rows(values_only=True))


def workbook_statuses(workspace):
    names = roll(workspace).names
    return {row[0]: row[2].lower() for row in workbook_rows(workspace) if row[0] in names}
