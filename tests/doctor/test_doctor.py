import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tests.support import attend, enrolment_photos, invoke, past_session
from tui_attend.doctor import camera as camera_checks
from tui_attend.doctor import machine, records
from tui_attend.doctor.examine import examine
from tui_attend.service.status import only_server
from tui_attend.settings import save_settings
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.models import liveness_warning
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.opening import open_source

pytestmark = pytest.mark.usefixtures("systemd", "london")


def levels(findings):
    findings = list(findings)
    assert all(finding.remedy for finding in findings if finding.level != "ok")
    return {finding.topic: finding.level for finding in findings}


def only(findings):
    (finding,) = findings
    assert finding.remedy or finding.level == "ok"
    return f"{finding.level}: {finding.found} {finding.remedy}"


def doorway(folder, *, scale=1.5, face_light=1.0, wall=110):
    face = cv2.convertScaleAbs(
        cv2.resize(read_photo(enrolment_photos("006")[0]), None, fx=scale, fy=scale), alpha=face_light
    )
    picture = np.full((480, 640, 3), wall, np.uint8)
    picture[100 : 100 + face.shape[0], 200 : 200 + face.shape[1]] = face
    cv2.imwrite(str(folder / "door.png"), picture)
    return str(folder)


def test_a_healthy_pc_is_only_told_of_the_better_engine(lab, tmp_path):
    invoke(lab, "backup")
    found = invoke(lab, "doctor", "--source", doorway(tmp_path), "--json")
    expected = ["Models", "Liveness"] if liveness_warning() else ["Models"]
    told = [row["topic"] for row in found if row["level"] not in ("ok", "unknown") and row["topic"] != "Disk"]
    assert (len(found), told) == (14 + len(expected), expected)


@pytest.mark.parametrize(
    ("scene", "topic", "words"),
    [
        ({"face_light": 0.2, "wall": 20}, "Light", "too dim"),
        ({"face_light": 0.5, "wall": 250}, "Light", "window"),
        ({"face_light": 9, "wall": 250}, "Light", "washed out"),
        ({"scale": 0.42}, "Face size", "nearer"),
        ({"face_light": 0}, "Face size", "No face"),
    ],
)
def test_poor_light_and_small_faces_are_told(lab, tmp_path, scene, topic, words):
    findings = camera_checks.check_camera(lab, doorway(tmp_path, **scene))
    assert words in only(finding for finding in findings if finding.topic == topic)


def test_a_missing_busy_or_forbidden_camera_is_told_from_each_other(lab, camera, monkeypatch):
    def told(source):
        return only(finding for finding in examine(lab, source) if finding.topic == "Camera")

    assert "problem: There is no camera" in told("250")
    with open_source(Address.parse(camera.url), paced=False):
        assert "is busy" in told(camera.url)
    monkeypatch.setattr(os, "access", lambda *_: False)  # the tests may run as root
    assert "usermod -aG video" in told(os.devnull)


def test_a_camera_that_is_only_lent_to_a_login_would_fail_the_service(workspace, tmp_path, monkeypatch):
    (device := tmp_path / "video0").touch(0o660)
    address, group = Address("camera", str(device)), device.stat().st_gid
    monkeypatch.setattr(os, "geteuid", lambda: device.stat().st_uid + 1)
    monkeypatch.setattr(os, "getegid", lambda: group + 1)
    monkeypatch.setattr(os, "getgroups", list)
    assert "usermod -aG video" in only(camera_checks.check_access(workspace, address))
    monkeypatch.setattr(os, "getgroups", lambda: [group])
    assert not list(camera_checks.check_access(workspace, address))


def test_a_running_service_is_judged_by_its_own_groups(workspace, monkeypatch):
    """This process is the service, and the shell seems to have joined one more group."""
    own, joined = os.getegid(), max(os.getegid(), *os.getgroups(), 0) + 1
    device = SimpleNamespace(st_uid=0, st_gid=joined, st_mode=0o660)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(os, "getgroups", lambda: [joined])
    address, real_stat = Address("camera", "/dev/video9"), Path.stat
    monkeypatch.setattr(Path, "stat", lambda p, **how: device if p.name == "video9" else real_stat(p, **how))
    with only_server(workspace):
        assert "problem: The service may not use" in only(camera_checks.check_access(workspace, address))
        device.st_gid = own
        assert not list(camera_checks.check_access(workspace, address))


@pytest.mark.slow
def test_the_camera_is_checked_through_a_running_session(lab, camera):
    camera.show("006")
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    assert levels(camera_checks.check_camera(lab)) == {"Camera": "ok", "Light": "ok", "Face size": "ok"}


def test_one_broken_thing_stops_no_other_check(lab, tmp_path, monkeypatch):
    save_settings(lab.settings_file, engine="sface")
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path))
    lab.register_file.write_bytes(b"spoilt" * 999)
    failed = attend(lab, "doctor", "--source", doorway(tmp_path), check=False)
    assert failed.returncode == 1
    assert all(words in failed.stdout for words in ("tui-attend models", "tui-attend restore", "640x480"))


def test_a_full_disk(lab, monkeypatch):
    usage = shutil.disk_usage(lab.root)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=5_000_000))
    assert only(machine.check_disk(lab)).startswith("problem")


def test_a_clock_that_drifts_or_has_gone_back(lab, systemd):
    systemd.answer("timedatectl", "no")
    assert "warning" in only(machine.check_clock(lab))
    past_session(lab, time.time() + 86_400, {})
    assert "problem" in only(machine.check_clock(lab))


def test_permissions(lab):
    lab.register_file.chmod(0o644)
    assert "chmod go=" in only(machine.check_permissions(lab))
    lab.register_file.chmod(0o600)
    save_settings(lab.settings_file, reports_folder="not/mounted")
    assert "Workbooks cannot be written" in only(machine.check_permissions(lab))


def test_surviving_logout(lab, systemd):
    systemd.answer("systemd-analyze", "#KillUserProcesses=no\nKillUserProcesses = yes")
    assert "Logging out ends" in only(machine.check_logout(lab))
    invoke(lab, "service", "install")
    assert "enable-linger" in only(machine.check_logout(lab))


def test_a_timetable_that_nothing_runs(lab):
    lab.timetable_file.write_text("lab: Mon 9-10")
    assert "Run `tui-attend service install`" in only(records.check_timetable(lab))
    invoke(lab, "service", "install")
    assert "journalctl" in only(records.check_timetable(lab))


def test_a_student_whom_the_teacher_keeps_marking_is_often_missed(lab):
    for days_ago in (4, 3, 2, 1):
        past_session(lab, time.time() - days_ago * 86_400, {"006": 5} | ({"010": 5} if days_ago > 1 else {}))
        invoke(lab, "mark", "lab", "005", "010", "present")
    assert "Bruno Ferreira in 4 of 4" in only(records.check_often_missed(lab))
