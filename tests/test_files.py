import errno
import os
from pathlib import Path

import pytest

from tests.support import invoke, past_session
from tui_attend.doctor.finding import Level
from tui_attend.doctor.machine import check_permissions
from tui_attend.errors import explain
from tui_attend.files import write_atomically
from tui_attend.settings import save_settings


@pytest.mark.parametrize("name", ["missing/result.json", "folder"])
def test_a_failed_write_names_its_target_and_leaves_no_draft(tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises((FileNotFoundError, IsADirectoryError)) as failure:
        write_atomically(tmp_path / name, b"[]")
    assert explain(failure.value).cause.startswith(f"{tmp_path / name}: ")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


def refuse(number):
    def refusing(*_, **__):
        raise OSError(number, os.strerror(number))

    return refusing


def test_a_share_that_refuses_chmod_takes_workbooks_exports_and_backups(workspace, tmp_path, monkeypatch):
    past_session(workspace, 1.8e9, {"006": 5})
    (stick := tmp_path / "stick").mkdir()
    save_settings(workspace.settings_file, reports_folder=str(tmp_path / "share"))
    for call in ("fchmod", "chmod"):
        monkeypatch.setattr(os, call, refuse(errno.EPERM))
    for command in ("report", "term", "csv", "moodle"):
        assert Path(invoke(workspace, command, "lab").strip()).stat().st_size
    invoke(workspace, "backup", stick)
    assert [path.stat().st_mode & 0o077 for path in stick.iterdir()] == [0]
    assert [finding.level for finding in check_permissions(workspace)] == [Level.OK]


def test_doctor_tries_a_real_write(workspace, monkeypatch):
    assert [finding.level for finding in check_permissions(workspace)] == [Level.OK]
    assert list(workspace.reports.iterdir()) == []
    monkeypatch.setattr(os, "fsync", refuse(errno.EDQUOT))
    assert [finding.level for finding in check_permissions(workspace)] == [Level.PROBLEM]
