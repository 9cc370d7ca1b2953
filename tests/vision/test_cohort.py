"""What other faces on a camera share with a face is taken out of it."""

import numpy as np
import pytest

from tui_attend.vision.cohort import Cohort
from tui_attend.vision.faces import unit

CAMERA, *PEOPLE = np.eye(19, dtype=np.float32)


def seen(person):
    return unit(person + 0.5 * CAMERA)


def filled(apart, people):
    cohort = Cohort(apart)
    for track, person in enumerate(people):
        cohort.note(track, seen(person))
    return cohort


def test_the_camera_is_cancelled_and_the_person_stays():
    cohort = filled(0.25, PEOPLE[1:])
    face = cohort.own_part("new", seen(PEOPLE[0]))
    assert (face @ CAMERA < 0.15, face @ PEOPLE[0] > 0.95, cohort.cancelled) == (True, True, 1)


def test_somebody_who_keeps_coming_back_does_not_cancel_themselves():
    cohort = filled(0.25, [PEOPLE[0]] * 40)
    assert cohort.own_part("new", seen(PEOPLE[0])) == pytest.approx(seen(PEOPLE[0]))
    assert cohort.cancelled == 0


def test_an_engine_without_a_cohort_keeps_no_face():
    cohort = filled(None, PEOPLE[1:])
    assert np.array_equal(cohort.own_part("new", seen(PEOPLE[0])), seen(PEOPLE[0]))
