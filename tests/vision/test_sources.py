import pytest

from tui_attend.errors import AttendError
from tui_attend.vision.sources.address import Address, without_secrets
from tui_attend.vision.sources.live import _Backlog, _StreamClock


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


@pytest.mark.parametrize("hiccup", [0, 0.06, 0.4])
def test_no_frame_of_a_rush_passes_for_new_even_if_the_pc_pauses_in_it(hiccup):
    backlog, stamps = _Backlog(), [number / 10 for number in range(60)]
    arrivals = [max(stamp, 3 + stamp / 100 + hiccup * (stamp > 1)) for stamp in stamps]
    ages = [taken - stamp for taken, stamp in zip(arrivals, stamps, strict=True) if not backlog.holds(taken, stamp)]
    assert (max(ages), len(ages) > 20) == (0, True)


@pytest.mark.parametrize("rate", [2, 25])
def test_a_stream_without_stamps_is_not_taken_for_a_rush(rate):
    backlog = _Backlog()
    assert sum(not backlog.holds(1 + number / rate, 0) for number in range(90)) >= 30


def longest_late(arrivals, stamps):
    clock = _StreamClock()
    return max((clock.tick(taken, stamp), clock.late_for)[1] for taken, stamp in zip(arrivals, stamps, strict=True))


def test_a_stream_is_late_only_if_decoding_trails_it_for_good():
    stamps = [number / 10 for number in range(1, 6000)]
    assert longest_late([100 + 1.1 * stamp for stamp in stamps], stamps) > 500
    assert longest_late([100 + 1.001 * stamp for stamp in stamps], stamps) == 0, "clocks drift"
    assert longest_late([100 + stamp for stamp in stamps], [0] * len(stamps)) == 0, "it has no times"
    assert longest_late([100 + stamp for stamp in stamps], [stamp % 50 for stamp in stamps]) == 0, "they start again"
    stalled = [100 + (max(stamp, 12.8 + stamp / 100) if stamp > 10 else stamp) for stamp in stamps]
    assert longest_late(stalled, stamps) < 0.1, "it catches up"
