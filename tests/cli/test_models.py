"""Getting the models, from a stand-in hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.certificates import make_certificate, needs_openssl, serving_tls
from tests.support import MODELS, attend, invoke, needs_models
from tui_attend.errors import AttendError
from tui_attend.vision import models
from tui_attend.workspace import Workspace


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.delenv("TUI_ATTEND_MODELS")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return Workspace(tmp_path / "school")


@pytest.fixture
def hub(monkeypatch, request, tmp_path):
    """Redirects to the content, as Hugging Face does."""
    state, done = SimpleNamespace(files={}, asked=[], silent=False, delay=0), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            done.wait(state.delay)
            if state.silent:
                done.wait()
            elif self.path in state.files:
                self.send_response(302)
                self.send_header("Location", f"/store{self.path}")
                self.end_headers()
            elif content := state.files.get(self.path.removeprefix("/store")):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(content)
            else:
                self.send_error(403)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if (scheme := getattr(request, "param", "http")) == "https":
            server.socket = serving_tls(make_certificate(tmp_path / "filter", "Filter")).wrap_socket(
                server.socket, True
            )
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"{scheme}://127.0.0.1:{server.server_port}")
        yield state
        done.set()
        server.shutdown()


@pytest.fixture
def small_model(monkeypatch):
    content = bytes(range(256)) * 1000
    file = models.ModelFile("opencv/small", "small.onnx", len(content), hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(models, "FILES", (file,))
    return "/opencv/small/resolve/main/small.onnx", content


@needs_models
def test_first_set_up_fetches_each_file_once(fresh, hub):
    hub.files = {f"/{f.repository}/resolve/main/{f.name}": (MODELS / f.name).read_bytes() for f in models.FILES}
    assert "100%" in attend(fresh, "init").stderr
    assert (fresh.settings().engine, models.missing_models()) == ("sface", [])
    invoke(fresh, "init")
    assert len(hub.asked) == 6


def test_a_refusal_chooses_lbph_and_says_how_to_upgrade(fresh, hub):
    said = attend(fresh, "init").stderr
    assert "Forbidden" in said
    assert "tui-attend models" in said
    assert fresh.settings().engine == "lbph"


def test_the_engine_changes_only_when_asked(fresh, hub, small_model):
    invoke(fresh, "init")
    hub.files = dict([small_model])
    invoke(fresh, "init")
    assert fresh.settings().engine == "lbph"
    invoke(fresh, "models")
    assert fresh.settings().engine == "sface"


@pytest.mark.parametrize(
    "spoil", [lambda b: b[:-1], lambda b: b[::-1], lambda b: b * 2], ids=["short", "other", "long"]
)
def test_a_wrong_file_is_not_kept(fresh, hub, small_model, spoil):
    hub.files = {small_model[0]: spoil(small_model[1])}
    with pytest.raises(AttendError, match="SHA-256"):
        invoke(fresh, "init", "--engine", "sface")
    assert not list(models.models_folder().glob("*"))


def test_a_silent_hub_is_given_up_on(fresh, hub, monkeypatch):
    hub.silent = True
    monkeypatch.setattr(models, "STALL", 0.2)
    invoke(fresh, "init")
    assert fresh.settings().engine == "lbph"


@needs_openssl
@pytest.mark.parametrize("hub", ["https"], indirect=True)
def test_the_right_file_is_taken_through_tls_inspection_and_no_other(fresh, hub, small_model):
    hub.files = {small_model[0]: small_model[1][::-1]}
    with pytest.raises(AttendError, match="SHA-256"):
        invoke(fresh, "models")
    hub.files = dict([small_model])
    invoke(fresh, "models")
    assert not models.missing_models()


@pytest.mark.slow
def test_each_hop_has_its_own_time_to_answer(fresh, hub, small_model):
    hub.files, hub.delay = dict([small_model]), 0.55 * models.STALL
    invoke(fresh, "models")
    assert not models.missing_models()


def test_an_offline_pc_installs_from_a_folder(fresh, hub, small_model, tmp_path):
    invoke(fresh, "init", "--engine", "lbph")
    with pytest.raises(AttendError, match=r"small\.onnx is missing"):
        invoke(fresh, "models", "--from", tmp_path)
    (tmp_path / "small.onnx").write_bytes(small_model[1])
    invoke(fresh, "models", "--from", tmp_path)
    assert (fresh.settings().engine, hub.asked) == ("sface", [])
    (models.models_folder() / "small.onnx").write_bytes(small_model[1][::-1])
    with pytest.raises(AttendError, match="damaged"):
        invoke(fresh, "train")


def test_nothing_is_downloaded_when_the_folder_is_named(fresh, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path / "none"))
    invoke(fresh, "init")
    assert (fresh.settings().engine, hub.asked) == ("lbph", [])


@needs_models
def test_the_want_of_the_liveness_model_stops_nothing_and_is_told_until_it_is_fetched(fresh, hub):
    files = {f"/{f.repository}/resolve/main/{f.name}": (MODELS / f.name).read_bytes() for f in models.FILES}
    hub.files = {path: content for path, content in files.items() if models.MINIFASNET.name not in path}
    assert "a photo held up" in attend(fresh, "init").stderr
    assert fresh.settings().engine == "sface"
    invoke(fresh, "train")
    assert models.MINIFASNET.name in attend(fresh, "status").stderr
    hub.files = files
    invoke(fresh, "models")
    assert models.liveness_warning() is None
