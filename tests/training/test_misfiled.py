import shutil

from tests.support import enrolment_photos, invoke


def test_a_photo_that_is_left_out_as_misfiled_is_named_until_it_is_deleted(lab):
    shutil.copyfile(enrolment_photos("035")[0], lab.faces / "006" / "0-stray.pgm")
    for _ in ("fitted", "remembered"):
        told = [line for line in invoke(lab, "train").splitlines() if "faces/006" in line]
        assert told == ["Left out faces/006/0-stray.pgm: may show somebody else"]
    assert "somebody else" in invoke(lab, "photos", "list", "006")
    invoke(lab, "photos", "delete", "006", "0-stray.pgm")
    assert "faces/006" not in invoke(lab, "train")
