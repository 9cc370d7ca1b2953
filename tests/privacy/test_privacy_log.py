"""Opt-outs, erasures and the list of copies survive damage, kills and the change of format."""

import json
import os
import shutil
import signal
import zipfile
from itertools import count
from pathlib import Path

import pytest

from tests.support import STUDENTS, invoke
from tui_attend.backup.catalogue import known_copies
from tui_attend.doctor.records import check_register
from tui_attend.errors import AttendError
from tui_attend.people.privacy_log import COPY, WITHDRAWAL, format_1_files, upgrade_log
from tui_attend.people.withdrawals import Withdrawal, note_withdrawal, readable_withdrawals, withdrawals
from tui_attend.privacy.erasure import forget
from tui_attend.restore.restoring import restore
from tui_attend.workspace import Workspace

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
OLD = [Withdrawal("016", "consent", 1798871497.814452), Withdrawal("026", "face", 1798871503.843015)]
DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:40]),
    "emptied": lambda path: path.write_bytes(b""),
    "one bit": lambda path: path.write_bytes(path.read_bytes().replace(b"006", b"007")),
    "deleted": Path.unlink,
}


def problems(workspace):
    return [finding.remedy for finding in check_register(workspace) if finding.level == "problem"]


def killed_at(step, work):
    """Run `work` in a process that is killed before its `step`th rename or removal. False if it finished first."""
    if not (child := os.fork()):
        steps = count()

        def fatal(real):
            return lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL) if next(steps) == step else real(*a, **k)

        os.replace, os.rename, os.unlink = map(fatal, (os.replace, os.rename, os.unlink))
        os.sync = lambda: None  # slow, and only of use in a power cut
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def test_a_wrong_bit_or_a_cut_anywhere_is_refused(lab):
    note_withdrawal(lab, ["006"], "consent")
    whole, noted = lab.privacy_log.read_bytes(), withdrawals(lab)
    for place in range(len(whole)):
        flipped = (whole[:place] + bytes([whole[place] ^ 1 << bit]) + whole[place + 1 :] for bit in (0, 5))
        for content in (whole[:place], *flipped):
            lab.privacy_log.write_bytes(content)
            with pytest.raises(AttendError, match="tui-attend repair"):
                withdrawals(lab)
            assert readable_withdrawals(lab) == noted


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_the_spare_copy_repairs_it_whole(lab, damage):
    invoke(lab, "consent", "withdraw", "006")
    noted = withdrawals(lab)
    damage(lab.privacy_log)
    assert "tui-attend repair" in problems(lab)[0]
    assert "nothing was lost" in invoke(lab, "repair")
    assert (withdrawals(lab), problems(lab)) == (noted, [])


@pytest.mark.parametrize("damage", ["cut short", "emptied", "one bit"])
def test_with_both_copies_damaged_refusals_work_and_none_is_undone(lab, damage):
    backup = invoke(lab, "backup").strip()
    invoke(lab, "forget", "006", "--yes")
    invoke(lab, "consent", "withdraw", "005")
    for path in (lab.privacy_log, lab.spare_privacy_log):
        DAMAGE[damage](path)
    invoke(lab, "consent", "withdraw", "010")
    assert "tui-attend repair" in invoke(lab, "forget", "012", "--yes")
    assert not (lab.faces / "012").exists()
    with pytest.raises(AttendError, match="tui-attend repair"):
        invoke(lab, "restore", backup)
    assert "006" in invoke(lab, "repair")
    lab.register_file.write_bytes(b"spoilt" * 999)
    invoke(lab, "restore", backup)
    assert {path.name for path in lab.faces.glob("*/")} == {student.id for student in STUDENTS} - {"006", "012"}
    assert {row["id"] for row in invoke(lab, "consent", "list", "--json") if not row["matched"]} == {"005", "010"}


def test_a_kill_at_any_step_of_the_migration_loses_nothing(tmp_path):
    for step in count():
        old = Workspace(tmp_path / str(step))
        for folder in (".tui-attend", "backups"):
            shutil.copytree(FORMAT_1 / folder, old.root / folder)
        was_killed = killed_at(step, lambda old=old: upgrade_log(old))
        for _ in ("as it was left", "once finished"):
            assert (withdrawals(old), list(known_copies(old))) == (OLD, list(old.backups.iterdir()))
            upgrade_log(old)
        assert old.spare_privacy_log.exists()
        assert not any(path.exists() for path in format_1_files(old).values())
        if not was_killed:
            break
    assert step >= 4


def test_a_format_1_backup_brings_its_withdrawals(tmp_path):
    invoke(new := Workspace(tmp_path / "new"), "restore", *(FORMAT_1 / "backups").iterdir())
    assert withdrawals(new) == OLD


@pytest.mark.parametrize("kind", [WITHDRAWAL, COPY])
def test_an_old_file_that_is_damaged_is_reported_and_kept(lab, kind):
    path = format_1_files(lab)[kind]
    path.write_text(content := json.dumps([vars(each) for each in OLD])[:-9])
    invoke(lab, "status")
    assert "tui-attend repair" in problems(lab)[0]
    assert path.with_name(f"{path.name}.damaged").read_text() == content
    invoke(lab, "repair")
    assert (withdrawals(lab), problems(lab)) == (OLD[:1] if kind == WITHDRAWAL else [], [])


def test_a_damaged_old_file_in_a_backup_is_reported(tmp_path):
    with zipfile.ZipFile(*(FORMAT_1 / "backups").iterdir()) as good, zipfile.ZipFile(tmp_path / "b.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[: -9 if name.endswith("withdrawals.json") else None])
    assert "tui-attend repair" in invoke(new := Workspace(tmp_path / "new"), "restore", tmp_path / "b.zip")
    assert (readable_withdrawals(new), len(problems(new))) == (OLD[:1], 1)


def test_an_erasure_that_is_killed_is_finished_by_the_next_command(lab):
    assert killed_at(6, lambda: forget(lab, STUDENTS[:1]))
    assert (lab.faces / "006").exists()
    invoke(lab, "status")
    assert not (lab.faces / "006").exists()


@pytest.mark.slow
def test_a_restore_that_is_killed_at_any_step_can_be_run_again(lab, tmp_path):
    for student in STUDENTS[3:]:
        shutil.rmtree(lab.faces / student.id)
    for folder in lab.faces.glob("*/"):
        for photo in sorted(folder.iterdir())[1:]:
            photo.unlink()
    backup = Path(invoke(lab, "backup", tmp_path).strip())
    invoke(lab, "forget", "006", "--yes")
    invoke(lab, "consent", "withdraw", "005")
    for step in count():
        trial = Workspace(shutil.copytree(lab.root, tmp_path / str(step)))
        was_killed = killed_at(step, lambda trial=trial: restore(trial, backup))
        assert (withdrawals(trial), (trial.faces / "006").exists()) == (withdrawals(lab), False)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "sync", lambda: None)
            restore(trial, backup)
        assert {path.parent.name for path in trial.faces.glob("*/*")} == {"005", "010"}
        assert [row["id"] for row in invoke(trial, "consent", "list", "--json") if not row["matched"]] == ["005"]
        if not was_killed:
            break
