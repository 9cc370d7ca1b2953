from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_attend.register.events import Event, Kind, Session, Status
from tui_attend.register.history import student_history
from tui_attend.register.roll import Decider, State
from tui_attend.register.rules import derive_roll, last_decision

SESSION = Session(1, "lab", date(2027, 1, 4), 0, 0, 600, "/dev/video0", "sface")
SEATS = {"ann": "Ann", "bob": "Bob", "cy": "Cy"}
END = Event(Kind.ENDED, 3000)


def seen(person, at):
    return Event(Kind.SEEN, at, person, detail={"decided": at + 5, "score": 0.9})


def marked(person, status, at=5000, reason=""):
    return Event(Kind.MARKED, at, person, "admin", reason, {"status": status})


def doubt(at, *people):
    return Event(Kind.DOUBT, at, detail={"candidates": [[person, 0.4] for person in people]})


def gap(starts, ends):
    return Event(Kind.OUTAGE, starts, reason="no picture"), Event(Kind.RECOVERED, ends)


def numbered(events):
    return [replace(event, number=number) for number, event in enumerate(events, 1)]


def roll(*events, session=SESSION):
    return derive_roll(session, SEATS, numbered(events))


def statuses(*events):
    return [line.status for line in roll(*events).lines]


def test_lateness_goes_by_first_sighting_not_by_the_decision():
    ann, bob, cy = roll(seen("ann", 598), seen("bob", 601), END).lines
    assert (ann.status, ann.arrived, ann.seconds) == ("present", 598, 603)
    assert (bob.status, cy.status) == ("late", "absent")


def test_nobody_is_absent_while_the_session_runs():
    assert statuses(seen("ann", 1)) == ["present", "unmarked", "unmarked"]


def test_a_person_outranks_the_camera_before_or_after_it():
    lines = roll(
        marked("ann", "excused", reason="dentist"), seen("ann", 9), seen("bob", 9), marked("bob", "absent"), END
    ).lines
    assert [(line.status, line.seconds, line.note) for line in lines[:2]] == [
        ("excused", None, "dentist"),
        ("absent", None, ""),
    ]


@pytest.mark.parametrize(
    ("events", "why"),
    [
        ([END], "camera saw no face"),
        ([seen("ann", 1), Event(Kind.INTERRUPTED, 900)], "session interrupted"),
        ([seen("ann", 1), *gap(100, 161), END], "camera gap"),
        ([seen("ann", 1), *gap(100, 131), *gap(300, 331), END], "camera gap"),
        ([seen("ann", 1), *gap(1000, 1751), END], "camera gap"),
        ([seen("ann", 1), gap(2000, 0)[0], END], "camera gap"),
        ([seen("ann", 1), Event(Kind.INTERRUPTED, 50), Event(Kind.RESUMED, 200), END], "camera gap"),
        ([Event(Kind.EXCLUDED, 0, "cy", reason="opted out"), seen("ann", 1), END], "opted out"),
        ([doubt(20, "cy"), END], "awaits review"),
    ],
)
def test_failure_is_not_absence(events, why):
    cy = roll(*events).lines[2]
    assert (cy.status, cy.how) == ("unmarked", why)


@pytest.mark.parametrize("outage", [gap(100, 159), gap(1000, 1749), gap(570, 700)])
def test_short_gaps_leave_the_unseen_absent_and_are_noted(outage):
    result = roll(seen("ann", 1), *outage, END)
    assert result.lines[2].status == "absent"
    assert "Camera gaps" in result.warnings()[0]


def test_nobody_is_late_because_of_an_outage():
    assert statuses(*gap(590, 620), seen("ann", 625), seen("bob", 900), END) == ["present", "late", "absent"]
    assert statuses(*gap(10, 200), seen("ann", 900), END)[0] == "present"
    assert statuses(*gap(700, 800), seen("ann", 801), END)[0] == "late"


WATCHING = Event(Kind.WATCHING, 0)


def cy_after(*events, session=SESSION):
    cy = roll(WATCHING, seen("ann", 1), *events, session=session).lines[2]
    return cy.status, cy.confirmed


@pytest.mark.parametrize("outage", [gap(100, 125), gap(2000, 2002), gap(2990, 0)[:1]])
def test_any_break_long_enough_to_walk_through_leaves_the_unseen_not_confirmed(outage):
    assert cy_after(*outage, END) == ("absent", False)
    assert roll(WATCHING, seen("ann", 1), *outage, END).lines[2].how.startswith("not confirmed: no picture at ")
    assert cy_after(*outage, END, Event(Kind.CONFIRMED, 4000)) == ("absent", True)
    assert roll(seen("ann", 1), *outage, END).unconfirmed == 0, "a session from before the rule keeps its roll"


def test_a_blink_is_no_break_and_a_confirmation_covers_no_later_one():
    assert cy_after(*gap(100, 101), END) == ("absent", True)
    first_half = [Event(Kind.ENDED, 1000), Event(Kind.CONFIRMED, 1100)]
    assert cy_after(*first_half, Event(Kind.RESUMED, 1200), END) == ("absent", False)


def test_someone_who_may_have_come_in_a_break_is_not_late_when_seen_afterwards():
    assert cy_after(*gap(100, 125), seen("cy", 1500), END)[0] == "present"
    assert cy_after(*gap(700, 725), seen("cy", 1500), END)[0] == "late"


@pytest.mark.parametrize(
    ("stopped", "expected"),
    [(-60, ("unmarked", True)), (300, ("unmarked", True)), (900, ("absent", False)), (2900, ("absent", True))],
)
def test_a_timetabled_session_must_watch_its_whole_lesson(stopped, expected):
    due, early = Event(Kind.WATCHING, -600, detail={"until": 3000}), replace(SESSION, opens=-600)
    assert cy_after(due, Event(Kind.ENDED, stopped), session=early) == expected
    assert cy_after(Event(Kind.ENDED, stopped), session=early) == ("absent" if stopped > 0 else "unmarked", True)


@given(st.floats(0, 2990), st.floats(2, 3000))
def test_nobody_is_confirmed_absent_across_a_break(starts, length):
    assert cy_after(*gap(starts, min(starts + length, 3000)), END) != ("absent", True)


def test_someone_enrolled_in_mid_session_is_neither_late_nor_absent_for_it():
    spells = [
        Event(kind, at, who, reason="no usable photos")
        for kind, at in ((Kind.EXCLUDED, 0), (Kind.INCLUDED, 800))
        for who in ("ann", "bob")
    ]
    assert statuses(*spells, seen("ann", 805), END) == ["present", "unmarked", "absent"]


def test_absences_wait_for_confirmation_when_faces_went_unrecognised():
    events = [seen("ann", 1), Event(Kind.UNRECOGNISED, 4), END]
    assert roll(*events).totals() == "1 present · 0 late · 2 absent (2 not confirmed) · 0 excused · 0 unmarked"
    assert roll(*events, marked("bob", "absent")).unconfirmed == 1
    assert roll(*events, Event(Kind.CONFIRMED, 4000)).unconfirmed == 0


@pytest.mark.parametrize(("could_be", "doubted"), [([], []), (["cy"], ["cy"]), (["ann", "gone"], [])])
def test_an_unnamed_face_casts_doubt_only_on_those_it_could_be(could_be, doubted):
    result = roll(seen("ann", 1), Event(Kind.UNRECOGNISED, 4, detail={"could_be": could_be}), END)
    assert {line.id: line.how for line in result.lines if not line.confirmed} == dict.fromkeys(
        doubted, "not confirmed: an unnamed face could be theirs"
    )
    assert result.warnings() == ["1 absence is not confirmed: Cy."] * len(doubted)


def test_a_picture_waits_for_review_until_the_student_comes_in_person():
    picture = Event(Kind.DOUBT, 30, detail={"candidates": [["ann", 0.9]], "picture": True})
    waiting, came = roll(picture, END), roll(picture, seen("ann", 700), END)
    assert (waiting.doubts[0].picture, waiting.lines[0].how) == (True, "awaits review: looked like a picture")
    assert waiting.warnings() == ["1 face to review that looked like a picture."]
    assert (came.doubts, came.lines[0].status) == ((), "late")


def test_each_line_says_who_decided_it():
    photo = Event(Kind.SEEN, 1, "ann", detail={"decided": 1, "score": 0.9, "photo": True})
    accepted = Event(Kind.REVIEWED, 40, "bob", "admin", detail={"doubt": 2})
    lines = roll(photo, doubt(30, "bob"), accepted, marked("cy", "late")).lines
    assert [line.decided_by for line in lines] == [Decider.PHOTO, Decider.REVIEW, Decider.HAND]
    assert lines[0].how == "photo"
    assert [line.decided_by for line in roll(seen("ann", 1)).lines[:2]] == [Decider.CAMERA, Decider.NOBODY]


def test_accepting_a_match_marks_at_the_time_seen_and_frees_the_other_candidate():
    result = roll(doubt(30, "ann", "bob"), END, Event(Kind.REVIEWED, 9000, "bob", "admin", detail={"doubt": 1}))
    assert [(line.status, line.arrived, line.seconds) for line in result.lines[:2]] == [
        ("absent", None, None),
        ("present", 30, None),
    ]
    assert not result.doubts


def test_a_doubt_leaves_the_queue_unless_it_could_change_a_status():
    assert not roll(doubt(30, "ann"), seen("ann", 40), END).doubts
    assert not roll(doubt(30, "ann"), END, marked("ann", "excused")).doubts
    assert roll(doubt(30, "ann"), seen("ann", 700), END).doubts


def test_a_cancelled_session_counts_for_nobody_until_undone():
    events = [seen("ann", 1), END, Event(Kind.CANCELLED, 4000)]
    assert roll(*events).state is State.CANCELLED
    assert set(statuses(*events)) == {"unmarked"}
    assert statuses(*events, Event(Kind.UNDONE, 4001, detail={"events": [3]})) == ["present", "absent", "absent"]


def test_a_roll_call_starts_unmarked():
    assert {line.how for line in roll(END, session=replace(SESSION, source="")).lines} == {"not called"}


def test_history_tells_who_changed_what():
    events = numbered(
        [
            seen("ann", 1),
            marked("ann", "absent", reason="left"),
            marked("bob", "late"),
            Event(Kind.UNDONE, 9, author="head", detail={"events": [2]}),
        ]
    )
    assert [(entry.author, entry.what) for entry in student_history(events, "ann")] == [
        ("camera", "recognised them"),
        ("admin", "marked absent: left"),
        ("head", "undid “marked absent: left”"),
    ]


people, times = st.sampled_from(list(SEATS)), st.floats(0, 3000)
camera_events = st.lists(
    st.one_of(
        st.builds(seen, people, times),
        st.builds(doubt, times, people),
        st.builds(Event, st.sampled_from([Kind.UNRECOGNISED, Kind.OUTAGE, Kind.RECOVERED]), times),
        st.builds(Event, st.just(Kind.EXCLUDED), times, people, reason=st.just("opted out")),
    ),
    max_size=12,
)


@given(camera_events)
def test_only_the_seen_attend_and_only_the_markable_are_absent(events):
    for line in roll(*events, END).lines:
        kinds = {event.kind for event in events if event.person == line.id}
        assert line.attended == (Kind.SEEN in kinds)
        assert line.status != "absent" or not kinds


@given(camera_events, camera_events, people, st.sampled_from(Status))
def test_a_mark_by_hand_stands_and_undo_restores_the_roll(before, after, person, status):
    events = [*before, marked(person, status), *after, END]
    assert {line.id: line.status for line in roll(*events).lines}[person] == status
    undo = Event(Kind.UNDONE, 6000, detail={"events": [event.number for event in last_decision(numbered(events))]})
    assert roll(*events, undo).lines == roll(*before, *after, END).lines


@given(st.dictionaries(people, times), times, times)
def test_an_outage_never_makes_anyone_late_or_absent(arrivals, one, other):
    events = [seen(person, at) for person, at in arrivals.items()]
    for clear, blind in zip(statuses(*events, END), statuses(*gap(*sorted((one, other))), *events, END), strict=True):
        assert blind == clear or (clear, blind) in {("late", "present"), ("absent", "unmarked")}


@given(camera_events)
def test_outages_never_overlap_or_run_backwards(events):
    edges = [edge for outage in roll(*events, END).outages for edge in (outage.starts, outage.ends)]
    assert edges == sorted(edges)
