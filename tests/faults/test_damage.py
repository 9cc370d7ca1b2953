"""Files that are damaged, mistyped, oversized or gone."""

import shutil
import struct
import subprocess
import zipfile

import pytest

from tests.faults.checks import arrives, roll, start, workbook_statuses
from tests.support import COMMAND, MODELS, attend, invoke, needs_models, past_session, statuses
from tui_attend.settings import save_settings
from tui_attend.vision.engine_specs import ENGINES

pytestmark = pytest.mark.slow


def overwrite(path, first, last):
    """Between two shares of its length."""
    content = bytearray(path.read_bytes())
    first, last = int(first * len(content)), int(last * len(content))
    content[first:last] = b"\x55" * (last - first)
    path.write_bytes(content)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, 0.01),
    "pages": lambda path: overwrite(path, 0.2, 0.95),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_register_is_named_left_alone_and_restored(lab, camera, damage):
    past_session(lab, 1.7e9, {"006": 5})
    marks, backup = statuses(lab), invoke(lab, "backup").strip()
    damage(lab.register_file)
    left = lab.register_file.exists() and lab.register_file.read_bytes()
    for words in (("register", "lab"), ("session", "start", "lab", "--source", camera.url), ("backup",), ("doctor",)):
        refused = attend(lab, *words, check=False)
        assert refused.returncode == 1, words
        assert "tui-attend restore" in refused.stdout + refused.stderr, words
    assert (lab.register_file.exists() and lab.register_file.read_bytes()) == left
    attend(lab, "restore", backup)
    assert statuses(lab) == marks


@needs_models
@pytest.mark.parametrize("engine_name", ["sface"])
@pytest.mark.parametrize("model", ENGINES["sface"].models, ids=["yunet", "sface"])
def test_a_model_that_is_damaged_but_still_loads_starts_no_session(lab, camera, tmp_path, monkeypatch, model):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(models := shutil.copytree(MODELS, tmp_path / "models")))
    (models / model.name).chmod(0o600)
    overwrite(models / model.name, 0.6, 0.6001)
    refused = attend(lab, "session", "start", "lab", "--source", camera.url, check=False)
    assert (refused.returncode, f"{model.name} is missing or damaged" in refused.stderr) == (1, True)
    attend(lab, "models", "--from", MODELS)
    attend(lab, "session", "start", "lab", "--source", camera.url)


@pytest.mark.parametrize("slip", ["late_after_minutes = ten", 'reports_foldr = "share"'])
def test_a_slip_in_the_settings_in_mid_session_costs_nothing(lab, camera, slip):
    save_settings(lab.settings_file, source=camera.url)
    start(lab)
    good = lab.settings_file.read_text()
    lab.settings_file.write_text(f"{good}{slip}\n")
    arrives(lab, camera, "006")
    assert "tui-attend.toml" in attend(lab, "settings", "bell", "true", check=False).stderr
    assert "The marks are saved" in attend(lab, "session", "stop").stderr
    assert "The marks are saved" in attend(lab, "mark", "lab", "005", "excused").stderr
    lab.settings_file.write_text(good)
    assert statuses(lab) == workbook_statuses(lab)
    assert list(statuses(lab).values())[:3] == ["present", "excused", "absent"]


@pytest.mark.parametrize("pattern", ["cache/refused-rosters.json", "cache/workbooks-lab.json"])
def test_one_wrong_bit_in_a_cache_changes_no_name_and_no_mark(lab, pattern):
    (lab.rosters / "art.csv").write_text("%PDF-1.7")
    past_session(lab, 1.7e9, {"006": 5})
    invoke(lab, "report", "lab")

    def results():
        return invoke(lab, "roster", "show", "lab"), statuses(lab)

    before, whole = results(), (lab.state / pattern).read_bytes()
    for place in range(0, len(whole), 3):
        (lab.state / pattern).write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert results() == before, place
    assert [path.name for path in lab.reports.glob("lab/*.xlsx")] == [f"{roll(lab).session.day}.xlsx"]


def _many_files(path):
    """Only a table of contents, which is what a reader holds in memory."""
    entries = 3_000_000
    entry = struct.pack("<4s24xH16x", b"PK\1\2", 1) + b"a"
    path.write_bytes(entry * entries + struct.pack("<4s4xHHII2x", b"PK\5\6", 0xFFFF, 0xFFFF, len(entry) * entries, 0))


def _one_huge_file(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("backup.json", "w") as member:
        for _ in range(400):
            member.write(bytes(1_000_000))


@pytest.mark.parametrize(("make", "cause"), [(_many_files, "lists over"), (_one_huge_file, "would unpack to")])
def test_an_oversized_backup_is_refused_under_a_memory_cap(lab, tmp_path, make, cause):
    make(tmp_path / "bad.zip")
    words = ["prlimit", "--data=300000000", COMMAND, "-w", lab.root, "restore", tmp_path / "bad.zip"]
    assert cause in subprocess.run(words, capture_output=True, text=True, timeout=120).stderr
