import pytest

from tui_attend.errors import AttendError
from tui_attend.vision.sources.address import Address, without_secrets


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://admin:se@c/r?et@cam.example:554/main", "rtsp://cam.example:554/main"),
        ("http://cam.example/video.cgi?user=admin&pwd=secret", "http://cam.example/video.cgi"),
        ("rtsp://cam.example/user=admin_password=secret_channel=1", "rtsp://cam.example/user=admin_password=…"),
        ("admin:secret@cam.example/main", "cam.example/main"),
        ("http://cam.example:8080/video.cgi?user=admin&pwd=se@cret", "http://…"),
        ("rtsp://admin:se@cr/e=t@cam.example/main", "rtsp://…"),
        ("rtsp://admin:se\ncret@cam.example/cam/live?channel=1", "rtsp://cam.example/cam/live"),
    ],
)
def test_no_password_is_shown(typed, shown):
    assert without_secrets(typed) == shown


@pytest.mark.parametrize(
    ("typed", "opened"),
    [
        (
            "rtsp://admin:a/b#c?d@e+f%@cam.example/live?a=1",
            "rtsp://admin:a%2Fb%23c%3Fd%40e%2Bf%25@cam.example/live?a=1",
        ),
        ("rtsp://admin:a%2Fb@cam.example/live", "rtsp://admin:a%2Fb@cam.example/live"),
        ("http://cam.example/video.cgi?user=me@school&pwd=x", "http://cam.example/video.cgi?user=me@school&pwd=x"),
    ],
)
def test_a_password_may_be_typed_as_it_is_or_escaped(typed, opened):
    assert Address.parse(typed).target == opened


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("ssh://lab2/dev/video0", ("", "lab2", "", "/dev/video0")),
        ("SSH://cam@school.example@[::1]:2222/dev/video0", ("cam@school.example", "::1", "2222", "/dev/video0")),
        ("ssh://cam@lab2/dev/v4l/by-id/a@b #1%20'", ("cam", "lab2", "", "/dev/v4l/by-id/a@b #1%20'")),
    ],
)
def test_a_camera_on_another_pc_has_a_user_host_port_and_path(typed, parts):
    address = Address.parse(typed)
    assert (address.remote, address.live) == (parts, True)
    assert address.key != Address.parse(typed.replace("lab2", "lab3").replace("::1", "::2")).key


@pytest.mark.parametrize(
    "login", ["-v", "-v@lab2", "cam@-v", "cam:secret@lab2", "cam:1/secret@lab2", "lab2:port", "la b", "", "cam@"]
)
def test_an_ssh_address_takes_no_option_and_no_password(login):
    with pytest.raises(AttendError, match="ssh://user@host") as refusal:
        Address.parse(f"ssh://{login}/dev/video0")
    assert "secret" not in str(refusal.value)


def test_one_camera_has_one_identity():
    assert Address.parse("2").identity == Address.parse("/dev/video2").identity
    assert Address.parse("RTSP://a:b@cam.example/1").identity == Address.parse("rtsp://cam.example/1").identity
