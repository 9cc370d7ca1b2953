import gc
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tui_attend.errors import AttendError
from tui_attend.native import configure_native_libraries
from tui_attend.vision.models import models_folder

configure_native_libraries()
gc.set_threshold(50_000)  # as the command does
# Without bytecode, every process that a test starts would compile the product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# With this set nothing is downloaded. Tests that need the models use the shared copy, or else the user's.
_shared_models = Path(__file__).resolve().parents[2] / "shared" / "models"
os.environ["TUI_ATTEND_MODELS"] = str(_shared_models if _shared_models.is_dir() else models_folder())
os.environ.pop("TUI_ATTEND_WORKSPACE", None)
# Under nohup or `&`, every process that a test starts would ignore these too. A handler is not passed on.
for _ending in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(_ending) is signal.SIG_IGN:
        signal.signal(_ending, lambda *_: None)

pytest.register_assert_rewrite("tests.support", "tests.delivery.school_week")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck])
settings.load_profile("quick")

from tests.cameras import HttpCamera  # noqa: E402
from tests.stand_ins import StandIns  # noqa: E402
from tests.support import POSES, STUDENTS, copy_photos, invoke  # noqa: E402
from tui_attend.people.rosters.sync import save_roster  # noqa: E402
from tui_attend.session import client  # noqa: E402
from tui_attend.settings import save_settings  # noqa: E402
from tui_attend.training import extraction  # noqa: E402
from tui_attend.workspace import Workspace  # noqa: E402

MEMORY_DISK, ROOM_FOR_TESTS = Path("/dev/shm"), 8e9


def pytest_configure():
    """Keep the tests' files in memory if there is room. The product waits for the disk after every write."""
    with suppress(OSError):
        disk = os.statvfs(MEMORY_DISK)
        if disk.f_bavail * disk.f_frsize > ROOM_FOR_TESTS and not disk.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY_DISK))


def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since tests also wait for processes. The slow ones need a core each for live video."""
    return len(os.sched_getaffinity(0)) + (config.getoption("markexpr") == "not slow")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through every module and test again


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--rooms", type=int, default=3, help="RTSP cameras in the simulated school day. At least 3.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True, scope="session")
def _own_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "DATA", "STATE", "CONFIG"):
        os.environ[f"XDG_{kind}_HOME"] = str(home / kind.lower())


@pytest.fixture(autouse=True, scope="session")
def _samples_made_once():
    """Hundreds of tests enrol the same few photos. Training in this process studies each one once for each engine."""
    real, made = extraction.sample_of_file, {}

    def sample_of_file(engine, path):
        if path.suffix != ".pgm" or not path.is_file():
            return real(engine, path)
        if (key := (engine.name, path.read_bytes())) not in made:
            made[key] = real(engine, path)
        return made[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extraction, "sample_of_file", sample_of_file)
        yield


@pytest.fixture(autouse=True)
def _own_noise():
    """A test's pictures must not depend on which tests ran before it."""
    from tests.spoiling import restart_noise

    restart_noise()


@pytest.fixture(autouse=True)
def _own_signals():
    """A command that is run in this process sets handlers, which later tests' processes would inherit."""
    before = {ending: signal.getsignal(ending) for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)}
    yield
    for ending, handler in before.items():
        signal.signal(ending, handler)


@pytest.fixture
def engine_name():
    """Parametrize this to try a test on each engine."""
    return "lbph"


@pytest.fixture
def workspace(tmp_path, engine_name):
    """An empty workspace. No runner outlives the test."""
    workspace = Workspace(tmp_path / "school")
    workspace.create(engine_name)
    yield workspace
    with suppress(AttendError, OSError):
        for live in client.running(workspace):
            if live.process not in (0, os.getpid()):
                os.kill(live.process, signal.SIGKILL)


@pytest.fixture(scope="session")
def _trained_class(tmp_path_factory):
    made = {}

    def make(engine_name):
        if engine_name not in made:
            workspace = made[engine_name] = Workspace(tmp_path_factory.mktemp(engine_name))
            workspace.create(engine_name)
            save_settings(workspace.settings_file, poses_needed=POSES)
            save_roster(workspace, "lab", STUDENTS)
            for student in STUDENTS:
                copy_photos(student.id, workspace.faces / student.id)
            invoke(workspace, "train")
        return made[engine_name]

    return make


@pytest.fixture
def lab(workspace, engine_name, _trained_class):
    """A workspace with the class "lab" enrolled from real photos."""
    shutil.copytree(_trained_class(engine_name).root, workspace.root, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def london():
    """A time zone whose clocks change: on 29 March and 25 October in 2026."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "GMT0BST,M3.5.0/1,M10.5.0")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def noon():
    """A time zone in which it is just past 12:00, so that a lesson can be timetabled for now."""
    with pytest.MonkeyPatch.context() as patch:
        hours, minutes = divmod((int(time.time() // 60) - 720) % 1440, 60)
        patch.setenv("TZ", f"NOW{hours}:{minutes:02}")
        time.tzset()
        assert datetime.now().hour == 12
        yield
    time.tzset()


@pytest.fixture
def systemd(tmp_path, monkeypatch):
    """Stand-ins for systemd's tools, which are then all that is on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return StandIns(tmp_path / "bin")


@pytest.fixture
def camera():
    with HttpCamera() as camera:
        yield camera


@pytest.fixture
def two_rooms(lab, camera):
    """The cameras of the rooms East and West, in a workspace whose classes "lab" and "art" have the same students."""
    save_roster(lab, "art", STUDENTS)
    with HttpCamera() as other:
        invoke(lab, "room", "add", "East", "--source", camera.url)
        invoke(lab, "room", "add", "West", "--source", other.url)
        save_settings(lab.settings_file, source=camera.url)  # so that no camera of this PC is a third room
        yield camera, other
