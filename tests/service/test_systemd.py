import getpass
import shutil
import subprocess

import pytest

from tests.support import invoke
from tui_attend.errors import AttendError
from tui_attend.service.systemd import unit_path, unit_text
from tui_attend.workspace import Workspace


def test_one_command_writes_and_enables_the_unit_and_another_removes_it(workspace, systemd):
    invoke(workspace, "service", "install")
    unit = unit_path(workspace)
    assert f'-w "{workspace.root}" serve' in unit.read_text()
    assert [call for call in systemd.calls if " show-" not in call] == [
        "systemctl --user daemon-reload",
        f"systemctl --user enable --now {unit.name}",
        f"loginctl --no-ask-password enable-linger {getpass.getuser()}",
    ]
    invoke(workspace, "service", "remove")
    assert (unit.exists(), systemd.calls[-2]) == (False, f"systemctl --user disable --now {unit.name}")


@pytest.mark.parametrize(("tool", "remedy"), [("systemctl", "not through su"), ("loginctl", "sudo loginctl")])
def test_a_refusal_comes_with_its_remedy(workspace, systemd, tool, remedy):
    systemd.answer(tool, "Access denied", fails=True)
    with pytest.raises(AttendError, match=f"Access denied.*{remedy}"):
        invoke(workspace, "service", "install")
    assert unit_path(workspace).exists() == (tool == "loginctl"), "a unit that cannot run could not be removed either"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_reads_the_unit_whatever_the_workspace_is_called(tmp_path):
    unit = tmp_path / "trial.service"
    unit.write_text(text := unit_text(Workspace(tmp_path / 'Salle "é" 100%n $HOME\nUser=x')))
    assert r"/Salle \x22\xc3\xa9\x22 100%%n $$HOME\x0aUser=x" in text
    checked = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True)
    assert (checked.returncode, "trial.service" in checked.stderr) == (0, False), checked.stderr
