"""Cameras as schools have them: certificates, passwords and slow key frames, on loopback."""

import socketserver
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.cameras import HttpCamera
from tests.certificates import make_certificate, needs_openssl, serving_tls
from tests.faults.servers import RtspCamera, needs_rtsp
from tests.support import attend, eventually
from tests.tui.driving import running
from tui_attend.errors import AttendError
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.certificates import fetch_certificate, pin_certificate
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.opening import open_source

SCHEMES = ["https", pytest.param("rtsps", marks=[pytest.mark.slow, needs_rtsp])]


@pytest.fixture(autouse=True)
def _nothing_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@contextmanager
def encrypted_camera(scheme, certificate):
    tls = serving_tls(certificate)
    folder = certificate[0].with_suffix("")
    with HttpCamera(tls) if scheme == "https" else RtspCamera(folder, certificate=certificate) as camera:
        if scheme == "rtsps":
            camera.switch_on()
        yield Address.parse(camera.url)


def first_picture(address):
    with open_source(address, paced=True) as source:
        return eventually(lambda: (frame := source.read(lambda _: True)).image is not None and frame, 30).image


@needs_openssl
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_certificate_that_the_pc_trusts_works_for_its_own_host_only(tmp_path, monkeypatch, scheme):
    authority, key = make_certificate(tmp_path / "school", "School")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    signed = "-CA", authority, "-CAkey", key, "-addext"
    right = make_certificate(tmp_path / "right", "door", *signed, "subjectAltName=IP:127.0.0.1")
    wrong = make_certificate(tmp_path / "wrong", "hall", *signed, "subjectAltName=DNS:hall.example")
    with encrypted_camera(scheme, right) as address:
        assert first_picture(address).shape == (480, 640, 3)
    with encrypted_camera(scheme, wrong) as address, pytest.raises(AttendError, match="not trusted"):
        first_picture(address)


@needs_openssl
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_cameras_own_certificate_works_once_trusted_and_no_other_does(tmp_path, scheme):
    with encrypted_camera("https", make_certificate(tmp_path / "other", "IPC")) as address:
        other = fetch_certificate(address)
    own = make_certificate(tmp_path / "own", "IPC", "-addext", "basicConstraints=critical,CA:FALSE")
    with encrypted_camera(scheme, own) as address:
        with pytest.raises(AttendError, match=rf"self.signed.*`tui-attend trust {scheme}://127.0.0.1:\d+`"):
            first_picture(address)
        pin_certificate(address, fetch_certificate(address))
        assert first_picture(address).shape == (480, 640, 3)
        pin_certificate(address, other)
        with pytest.raises(AttendError, match="not the one that was trusted"):
            first_picture(address)


@needs_openssl
def test_the_command_shows_the_fingerprint_and_trusts_only_when_told(workspace, tmp_path):
    own = make_certificate(tmp_path / "own", "IPC")
    printed = subprocess.check_output(
        ["openssl", "x509", "-in", own[0], "-noout", "-fingerprint", "-sha256"], text=True
    )
    with encrypted_camera("https", own) as address:
        asked = attend(workspace, "trust", address.origin, check=False)
        assert (asked.returncode, printed.partition("=")[2] in asked.stderr, "--yes" in asked.stderr) == (1, True, True)
        attend(workspace, "trust", address.origin, "--yes")
        assert first_picture(address).shape == (480, 640, 3)
        assert "trusted already" in attend(workspace, "trust", address.origin).stdout
    assert "No certificate came" in attend(workspace, "trust", address.origin, check=False).stderr


@needs_openssl
async def test_the_app_offers_to_trust_the_camera_that_is_chosen(lab, tmp_path):
    with encrypted_camera("https", make_certificate(tmp_path / "own", "IPC")) as address:
        async with running(lab) as admin:
            await admin.press("v", "G", "enter")
            await admin.fill(address.target)
            await admin.sees("Trust this camera?", "IPC")
            await admin.press("y")
            await admin.sees("640x480", "camera ok")


@contextmanager
def refusing_camera(scheme, algorithm):
    """Yields its address, and the logins that it has refused."""
    logins = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while request := self.rfile.readline().split():
                head = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
                logins.extend(line for line in head if line.startswith("Authorization"))
                answer = [f"{request[-1].decode()} 401 Unauthorized", *(line for line in head if "CSeq" in line)]
                answer += [f'WWW-Authenticate: Digest realm="door", nonce="1", algorithm={algorithm}']
                self.wfile.write("\r\n".join([*answer, "Content-Length: 0", "", ""]).encode())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield Address.parse(f"{scheme}://admin:secret@127.0.0.1:{server.server_address[1]}/door"), logins
        finally:
            server.shutdown()


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize(("algorithm", "told"), [("MD5", "password was refused"), ("SHA-256", "algorithm to MD5")])
def test_a_refused_login_is_told_by_its_cause(scheme, algorithm, told):
    with refusing_camera(scheme, algorithm) as (address, _), pytest.raises(AttendError, match=told) as refusal:
        first_picture(address)
    assert "secret" not in str(refusal.value)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_lesson_does_not_keep_trying_a_refused_password(scheme):
    health = HealthMonitor()
    with refusing_camera(scheme, "MD5") as (address, logins), open_source(address, paced=True, patient=True) as source:
        while (frame := source.read(health.wants)).at < 5:
            health.check(frame)
    assert (health.trouble.reason, len(logins)) == ("password refused", 1)


@pytest.mark.slow
@needs_rtsp
def test_a_camera_with_key_frames_12_seconds_apart_starts(tmp_path):
    with RtspCamera(tmp_path / "rtsp") as camera:
        camera.key_interval = 12
        camera.switch_on()
        for _ in range(2):  # the second try begins just after a key frame
            assert first_picture(Address.parse(camera.url)).shape == (480, 640, 3)
