"""`faces/` is a link to a share that goes away and comes back."""

import errno
from pathlib import Path

import pytest

from tests.support import invoke, past_session, statuses


class Share:
    def __init__(self, workspace, path):
        self.path, self.away = path, path.with_name("away")
        workspace.faces.rename(path)
        workspace.faces.symlink_to(path)

    def vanish(self, *, leaving_mount_point=False):
        self.path.rename(self.away)
        if leaving_mount_point:
            self.path.mkdir()

    def come_back(self):
        self.away.replace(self.path)


@pytest.fixture
def share(lab, tmp_path):
    return Share(lab, tmp_path / "share")


def test_commands_work_and_make_no_folder_in_its_place(lab, share):
    past_session(lab, 1.8e9, {"006": 5})
    share.vanish()
    invoke(lab, "status")
    invoke(lab, "mark", "lab", "005", "late")
    assert "opted out" in invoke(lab, "consent", "withdraw", "010")
    assert (statuses(lab)["005"], lab.faces.is_symlink(), share.path.exists()) == ("late", True, False)


def test_a_share_without_permissions_opens(lab, share, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    share.path.chmod(0o755)
    monkeypatch.setattr(Path, "chmod", refuse)
    assert invoke(lab, "status", "--json")["running"] is False
