import pytest

from tui_attend.vision.sources.cameras import Camera, colour_device, plugged_in


def test_cameras_go_by_their_stable_path_and_metadata_nodes_are_left_out(tmp_path):
    for node, index, name in [("video0", 0, "C270"), ("video1", 1, "C270"), ("video2", 0, "Capture card")]:
        folder = tmp_path / "sys/class/video4linux" / node
        folder.mkdir(parents=True)
        (folder / "index").write_text(f"{index}\n")
        (folder / "name").write_text(f"{name}\n")
    (tmp_path / "dev/v4l/by-id").mkdir(parents=True)
    (tmp_path / "dev/v4l/by-id/usb-C270-video-index0").symlink_to("../../video0")
    assert plugged_in(tmp_path) == [
        Camera("/dev/v4l/by-id/usb-C270-video-index0", "C270"),
        Camera("/dev/video2", "Capture card"),
    ]


@pytest.mark.parametrize("winner", ["video2", "video4"])
@pytest.mark.parametrize(
    ("colour", "infrared"),
    [
        (("1.0", "Integrated Camera: Integrated C"), ("1.2", "Integrated Camera: Integrated I")),
        (("1.0", "BRIO"), ("1.2", "BRIO")),
        (("1.2", "HP HD Camera: HP HD Camera"), ("1.0", "HP HD Camera: HP IR Camera")),
    ],
)
def test_a_name_that_two_sensors_race_for_means_the_colour_one(tmp_path, winner, colour, infrared):
    for node, port, (interface, name) in [
        ("video0", 1, ("1.0", "C270")),
        ("video2", 2, infrared),
        ("video4", 2, colour),
    ]:
        (folder := tmp_path / "sys/class/video4linux" / node).mkdir(parents=True)
        (folder / "index").write_text("0\n")
        (folder / "name").write_text(f"{name}\n")
        (folder / "device").symlink_to(tmp_path / f"sys/devices/usb1/1-{port}/1-{port}:{interface}")
    (link := tmp_path / "dev/v4l/by-id/usb-Webcam-video-index0").parent.mkdir(parents=True)
    link.symlink_to(f"../../{winner}")
    assert colour_device(link, tmp_path) == tmp_path / "dev/video4"
    assert colour_device(tmp_path / "dev/video2", tmp_path) == tmp_path / "dev/video2"
    assert plugged_in(tmp_path)[-1] == Camera("/dev/v4l/by-id/usb-Webcam-video-index0", colour[1])
