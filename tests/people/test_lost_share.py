"""`faces/` links to a share that vanishes, or leaves a bare mount point."""

import shutil

import pytest

from tests.support import POSES, STUDENTS, attend, eventually, invoke, statuses
from tui_attend.training import trainer
from tui_attend.training.background import BackgroundTraining
from tui_attend.training.trainer import Trainer

EVERYONE = {student.id for student in STUDENTS}


class Share:
    def __init__(self, workspace, folder, leaves_folder):
        self.path, self._away, self._leaves_folder = folder / "share", folder / "away", leaves_folder
        workspace.faces.symlink_to(workspace.faces.rename(self.path))

    def go(self):
        self.path.rename(self._away)
        if self._leaves_folder:
            self.path.mkdir()

    def come_back(self):
        if self._leaves_folder:
            self.path.rmdir()  # fails if anything was written into the mount point
        self._away.rename(self.path)


@pytest.fixture(params=[False, True], ids=["vanishes", "turns empty"])
def share(lab, tmp_path, request):
    share = Share(lab, tmp_path, request.param)
    train(lab)
    return share


def train(workspace, class_name="lab"):
    return Trainer(workspace, "lbph").train(workspace.settings(), class_name)


def test_what_was_learnt_is_used_and_kept(lab, share):
    share.go()
    assert "faces/: out of reach" in invoke(lab, "train")
    assert set(train(lab).gallery.people) == EVERYONE
    share.come_back()
    training = train(lab)
    assert (training.studied, training.out_of_reach, training.problems) == (0, False, [])


def test_a_share_that_goes_while_it_is_listed_loses_nothing(lab, share, monkeypatch):
    list_files = trainer.list_files

    def going(folder):
        monkeypatch.undo()
        share.go()
        return list_files(folder)

    monkeypatch.setattr(trainer, "list_files", going)
    assert set(train(lab).poses.values()) == {POSES}


def test_an_opt_out_and_an_erasure_hold_then_and_afterwards(lab, share):
    share.go()
    invoke(lab, "consent", "withdraw", "005")
    attend(lab, "forget", "006", "--yes", check=False)
    assert set(train(lab).gallery.people) == EVERYONE - {"005", "006"}
    share.come_back()
    training = train(lab)
    assert (set(training.gallery.people), training.studied) == (EVERYONE - {"005", "006"}, 0)
    assert not (share.path / "006").exists()
    assert "006/" not in (share.path / "index.csv").read_text()


def test_folders_that_the_admin_deletes_are_forgotten_even_the_last(lab, share):
    for person in EVERYONE:
        shutil.rmtree(share.path / person)
    training = train(lab)
    assert (training.gallery.people, training.out_of_reach) == ((), False)


def test_training_in_the_background_says_so_until_the_share_is_back(lab, share):
    results = []
    background = BackgroundTraining(lab, results.append, class_name="lab")
    background.start()
    try:
        eventually(lambda: results)
        share.go()
        assert "out of reach" in eventually(lambda: background.failure)
        share.come_back()
        eventually(lambda: background.status == "up to date" and not background.failure)
    finally:
        background.stop()
    assert all(set(training.gallery.people) == EVERYONE for training in results)


@pytest.mark.slow
def test_a_session_goes_on_and_every_command_works(lab, share, camera):
    attend(lab, "session", "start", "lab", "--source", camera.url)
    share.go()
    eventually(lambda: "faces/ is out of reach" in attend(lab, "status").stdout)
    camera.show("005")
    eventually(lambda: statuses(lab)["005"] == "present")
    attend(lab, "mark", "lab", "006", "excused")
    assert "faces" in attend(lab, "doctor", check=False).stdout
    attend(lab, "session", "stop")
    assert statuses(lab)["006"] == "excused"
