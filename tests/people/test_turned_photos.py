"""Enrolment photos that lie sideways or upside down, with no EXIF data to say so."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from tests.support import ENGINES, MODELS, NEWCOMER, STUDENTS, enrolment_photos, invoke
from tui_attend.errors import UnusablePhoto
from tui_attend.people.rosters.sync import save_roster
from tui_attend.vision.engines import load_engine
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.stills import main_face, sample_of_image, upright_portrait


def turned(image, quarters):
    return np.ascontiguousarray(np.rot90(image, quarters))


def save_turned(folder):
    folder.mkdir()
    for quarters, photo in enumerate(enrolment_photos(NEWCOMER.id)[:3], 1):
        cv2.imwrite(str(folder / f"{quarters}.png"), turned(read_photo(photo), quarters))
    return folder


def poses(workspace):
    return {row["id"]: row["poses"] for row in invoke(workspace, "people", "--json")}[NEWCOMER.id]


@pytest.mark.parametrize("engine_name", ENGINES)
@pytest.mark.parametrize("student", STUDENTS[:3], ids=lambda student: student.id)
def test_a_turned_photo_gives_the_same_sample_as_the_upright_one(engine_name, student):
    engine, image = load_engine(engine_name, MODELS), read_photo(enrolment_photos(student.id)[0])
    upright = sample_of_image(engine, image)
    assert all(np.array_equal(sample_of_image(engine, turned(image, quarters)), upright) for quarters in (1, 2, 3))


@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_clear_upright_photo_is_searched_no_more_than_before(engine_name):
    engine, image = load_engine(engine_name, MODELS), read_photo(enrolment_photos("005")[0])
    searches = []
    for find in (main_face, upright_portrait):
        detector = Mock(wraps=engine.detector)
        find(replace(engine, detector=detector), image)
        searches.append(detector.detect.call_count)
    assert searches[0] == searches[1]


@pytest.mark.parametrize("engine_name", ENGINES)
def test_two_people_are_refused_whichever_way_up(engine_name):
    pair = np.hstack([read_photo(enrolment_photos(person)[0]) for person in ("005", "006")])
    pair = cv2.copyMakeBorder(pair, 40, 40, 40, 40, cv2.BORDER_CONSTANT)
    for quarters in range(4):
        with pytest.raises(UnusablePhoto, match="no clear main face"):
            sample_of_image(load_engine(engine_name, MODELS), turned(pair, quarters))


def test_enrolling_from_a_folder_takes_them(lab, tmp_path):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    lab.settings_file.write_text(lab.settings_file.read_text().replace("poses_needed = 7", "poses_needed = 3"))
    invoke(lab, "enroll", NEWCOMER.id, "--photos", save_turned(tmp_path / "phone"))
    assert poses(lab) == 3


def test_those_that_an_older_release_passed_over_get_another_try(lab):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    save_turned(lab.faces / NEWCOMER.id)
    assert poses(lab) == 3
    with closing(sqlite3.connect(next(lab.cache.glob("*/samples.sqlite3")))) as cache, cache:
        cache.execute("UPDATE photos SET problem = 'no face' WHERE folder = ?", (NEWCOMER.id.encode(),))
        cache.execute("UPDATE folders SET poses = 0 WHERE name = ?", (NEWCOMER.id.encode(),))
        cache.execute("PRAGMA user_version = 2")
    assert poses(lab) == 3
