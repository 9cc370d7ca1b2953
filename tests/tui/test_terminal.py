"""The app as a real process on a real terminal."""

import re
import signal

import openpyxl
import pytest

from tests.support import COMMAND, attend, eventually, invoke, past_session, statuses
from tests.terminal import Terminal
from tui_attend.settings import save_settings


def app(workspace, **environment):
    return Terminal(COMMAND, "-w", workspace.root, **environment)


@pytest.mark.slow
def test_a_session_outlives_a_hang_up_and_the_next_login_reattaches(lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    with app(lab) as terminal:
        terminal.sees("s starts a session")
        terminal.type("s\r")
        terminal.sees("camera ok")
        terminal.hang_up()
        assert terminal.exit_status() == 128 + signal.SIGHUP
    camera.show("006")
    eventually(lambda: statuses(lab)["006"] == "present")
    with app(lab) as terminal:
        terminal.sees("1 present")
        terminal.type("q")
        terminal.sees("The session of lab goes on")
        assert terminal.exit_status() == 0
    assert invoke(lab, "status", "--json")["running"]


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGTERM])
def test_a_correction_made_just_before_the_end_reaches_the_workbook(lab, ending):
    session = past_session(lab, 1.8e9, {"006": 5})
    with app(lab) as terminal:
        terminal.sees("1 present")
        terminal.type(b"\xe9\xff")  # from a terminal that is set to Latin-1
        terminal.type("je")
        terminal.sees("z undoes")
        terminal.process.kill(ending)
        terminal.exit_status()
    rows = openpyxl.load_workbook(lab.reports / "lab" / f"{session.day}.xlsx").active.iter_rows(values_only=True)
    assert "Excused" in next(row for row in rows if row[0] == "005")


@pytest.mark.parametrize(
    ("environment", "banned"),
    [
        ({"TERM": "xterm", "COLORTERM": ""}, {38, 48}),
        ({"NO_COLOR": "1"}, {*range(30, 39), *range(40, 49), *range(90, 108)}),
    ],
)
def test_poor_terminals_get_only_the_colours_that_they_have(lab, environment, banned):
    past_session(lab, 1.8e9, {"006": 5})
    with app(lab, **environment) as terminal:
        terminal.sees("1 present")
        terminal.type("2\r\rp")
        terminal.sees("@" if "NO_COLOR" in environment else "▒")  # a photo, in ASCII or in greys
    codes = {int(code) for style in re.findall(rb"\x1b\[([\d;]+)m", terminal.received) for code in style.split(b";")}
    assert 7 in codes  # the cursor is in reverse video
    assert not codes & banned


def test_without_a_terminal_it_says_what_to_do(lab):
    done = attend(lab, check=False)
    assert done.returncode == 1
    assert "ssh -t" in done.stderr


def test_escape_and_the_keys_in_its_burst_all_count(lab):
    past_session(lab, 1.8e9, {"006": 5})
    with app(lab) as terminal:
        terminal.sees("1 present")
        terminal.type("2\r\rp")
        terminal.sees("d delete")
        terminal.type("\x1b\x1b1\x1b[B?\x1be\x1bOB\x1b\x1bl")  # with the down arrow in both of its spellings
        terminal.sees("Clara Lindqvist: late")
    assert [statuses(lab)[person] for person in ("006", "005", "010")] == ["present", "excused", "late"]
