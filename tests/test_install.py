"""Installed away from the checkout, as a school would."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import PIL.Image
import pillow_heif
import pytest

from tests.support import enrolment_photos
from tests.terminal import Terminal
from tui_attend.vision.models import missing_models

PROJECT = Path(__file__).parents[1]


def run(*words, cwd):
    done = subprocess.run([*map(str, words)], cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_runs_the_demo_a_session_and_the_app(way, tmp_path, camera):
    """TUI_ATTEND_TEST_PYTHON names another Python to try."""
    run(os.environ.get("TUI_ATTEND_TEST_PYTHON", sys.executable), "-m", "venv", "venv", cwd=tmp_path)
    pip, command = (tmp_path / "venv" / "bin" / name for name in ("pip", "tui-attend"))
    if way == "wheel":
        run(pip, "wheel", "--no-deps", PROJECT, cwd=tmp_path)
        run(pip, "install", *tmp_path.glob("*.whl"), cwd=tmp_path)
    else:
        run(pip, "install", f"git+{PROJECT.as_uri()}", cwd=tmp_path)
    refused = subprocess.run([command, "demo"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    run(*shlex.split(refused.stderr.split("`")[-2]), cwd=tmp_path)  # the remedy, which installs its photographs
    assert "version" in run(command, "--version", cwd=tmp_path)

    run(command, "-w", "school", "demo", cwd=tmp_path)
    school = tmp_path / "school"
    register = json.loads(run(command, "register", "Physics lab", "--json", cwd=school))
    assert sorted(row["status"] for row in register) == ["absent"] * 2 + ["late"] + ["present"] * 8

    camera.show("005")
    run(command, "session", "start", "Physics lab", "--source", camera.url, cwd=school)
    try:
        with Terminal(command, "-w", school) as terminal:
            terminal.sees("1 present")
    finally:
        assert Path(run(command, "session", "stop", cwd=school).strip()).is_file()


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="some of the oldest releases have no wheels for this Python")
def test_the_oldest_releases_allowed_work_and_plain_opencv_is_told_its_remedy(lab, tmp_path, camera):
    needs = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [need.partition(",")[0].replace(">=", "==") + ".0.*" * ("opencv" in need) for need in needs]  # 5.1.0.N
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python = tmp_path / "venv" / "bin" / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "--only-binary=:all:"]
    run(*install, "pip", *oldest, cwd=tmp_path)
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "project.pth").write_text(str(PROJECT))
    command = [python, "-m", "tui_attend", "-w", lab.root]

    pillow_heif.register_heif_opener()
    for suffix in ("heic", "avif"):
        PIL.Image.open(enrolment_photos("006")[0]).convert("RGB").save(photo := tmp_path / f"phone.{suffix}")
        assert "006" in run(*command, "identify", "--class", "lab", photo, cwd=tmp_path)
    run(*command, "settings", "engine", "lbph" if missing_models() else "sface", cwd=tmp_path)
    camera.show("005")
    run(*command, "session", "start", "lab", "--source", camera.url, cwd=tmp_path)
    with Terminal(*command) as terminal:
        terminal.sees("1 present")
    assert Path(run(*command, "session", "stop", cwd=tmp_path).strip()).is_file()
    run(*command, "backup", cwd=tmp_path)

    run(*command, "settings", "engine", "lbph", cwd=tmp_path)
    run(*install, "--no-deps", "opencv-python-headless", cwd=tmp_path)
    refused = subprocess.run(
        [*command, "identify", "--class", "lab", photo], cwd=tmp_path, capture_output=True, text=True
    )
    run(*shlex.split(refused.stderr.split("`")[-2]), cwd=tmp_path)
    assert "006" in run(*command, "identify", "--class", "lab", photo, cwd=tmp_path)
