"""`faces/` is a link to a share that goes away and comes back."""

import errno
from pathlib import Path

import pytest

from tests.support import attend, copy_photos, invoke, past_session, statuses
from tui_attend.doctor.records import check_backup
from tui_attend.people.withdrawals import unfinished_erasures
from tui_attend.training.trainer import Trainer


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


@pytest.mark.parametrize("leaving_mount_point", [False, True])
def test_an_erasure_is_finished_when_the_share_is_back(lab, share, leaving_mount_point):
    with lab.register() as register:
        register.assign_labels(["006"])
    share.vanish(leaving_mount_point=leaving_mount_point)
    assert "out of reach" in invoke(lab, "forget", "006", "--yes")
    invoke(lab, "status")
    assert list(unfinished_erasures(lab)) == ["006"]
    share.come_back()
    invoke(lab, "status")
    assert [(lab.faces / person).exists() for person in ("006", "005")] == [False, True]
    copy_photos("006", lab.faces / "006")
    invoke(lab, "status")
    assert (lab.faces / "006").exists(), "enrolled again, and not erased twice"


def test_a_training_finishes_an_erasure_once(lab, share):
    share.vanish()
    invoke(lab, "forget", "006", "--yes")
    share.come_back()
    assert Trainer(lab, "lbph").train(lab.settings()).poses["006"] == 0
    copy_photos("006", lab.faces / "006")
    invoke(lab, "status")
    assert (lab.faces / "006").exists()


def test_a_backup_without_the_photos_passes_for_no_whole_one(lab, share):
    share.vanish()
    done = attend(lab, "backup", check=False)
    assert (done.returncode, "without-photos" in done.stdout, "out of reach" in done.stderr) == (1, True, True)
    assert [finding.level for finding in check_backup(lab)] == ["warning"]
    share.come_back()
    assert "Photos were not restored" in invoke(lab, "restore", done.stdout.strip())
    assert any((lab.faces / "006").iterdir())


def test_a_restore_meanwhile_brings_back_all_but_the_photos(lab, share):
    past_session(lab, 1.8e9, {"006": 5})
    backup = invoke(lab, "backup").strip()
    share.vanish()
    lab.register_file.write_bytes(b"spoilt" * 999)
    assert "faces/ is out of reach" in invoke(lab, "restore", backup)
    assert (statuses(lab)["006"], lab.faces.is_symlink(), share.path.exists()) == ("present", True, False)
