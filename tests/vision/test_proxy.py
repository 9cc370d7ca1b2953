"""A school's proxy carries the model download, and never a camera."""

import socketserver
import threading

import pytest

from tests.support import attend
from tui_attend.workspace import Workspace


@pytest.fixture
def proxied(monkeypatch):
    """The first line of each request that reaches a proxy on loopback, which every proxy variable names."""
    requests = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline().decode())
            self.wfile.write(b"HTTP/1.0 502 Bad Gateway\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for spell in (str.lower, str.upper):
            monkeypatch.delenv(spell("no_proxy"), raising=False)
            for name in ("http_proxy", "https_proxy", "all_proxy"):
                monkeypatch.setenv(spell(name), f"http://127.0.0.1:{server.server_address[1]}")
        yield requests
        server.shutdown()


def test_a_camera_is_reached_directly(lab, camera, proxied):
    attend(lab, "session", "start", "lab", "--source", camera.url.replace("//", "//admin:secret@"))
    attend(lab, "session", "stop")
    assert proxied == []


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["https", "rtsps"])
def test_an_encrypted_camera_is_not_tunnelled_either(lab, camera, proxied, scheme):
    tried = attend(lab, "session", "run", "lab", "--source", camera.url.replace("http", scheme), check=False)
    assert (tried.returncode, proxied) == (1, [])


@pytest.mark.parametrize(("scheme", "method"), [("http", "GET"), ("https", "CONNECT")])
def test_the_models_still_come_through_it(camera, proxied, scheme, method, tmp_path, monkeypatch):
    monkeypatch.delenv("TUI_ATTEND_MODELS")
    monkeypatch.delenv("HTTP_PROXY")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("HF_ENDPOINT", camera.url.replace("http", scheme))
    attend(Workspace(tmp_path / "school"), "init")
    assert {request.split()[0] for request in proxied} == {method}
