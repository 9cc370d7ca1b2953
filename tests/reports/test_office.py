"""A day, a student and the school's totals, through the command line."""

import time
import zipfile
from dataclasses import replace
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import invoke, past_session
from tui_attend.actions import office
from tui_attend.errors import AttendError
from tui_attend.people.names import Student
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Event, Kind
from tui_attend.service.open_sessions import what_is_unfinished

DAY, NINE, HOUR = date(2026, 1, 5), datetime(2026, 1, 5, 9).timestamp(), 3600
PUPILS = [Student(id, name) for id, name in zip("abcdef", ["Ann", "Ben", "Cy", "Di", "Ed", "=Flo"], strict=True)]


def lesson(workspace, name, hours, came, unsure=""):
    starts = NINE + hours * HOUR
    face = Event(Kind.UNRECOGNISED, starts, detail={"could_be": list(unsure)})
    arrivals = came if isinstance(came, dict) else dict.fromkeys(came, 60)
    return past_session(workspace, starts, arrivals, class_name=name, students=PUPILS, events=[face])


def cells(path):
    book = openpyxl.load_workbook(path.strip())
    return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book}


def whereabouts(workspace):
    return {each.id: each.whereabouts for each in office.read_school_day(workspace, DAY).students}


@pytest.fixture
def school(workspace):
    save_roster(workspace, "Art", PUPILS)
    with workspace.register() as register:
        people = register.person_records().values()
        register.save_people(replace(each, tutor_group="7/A" if each.id < "c" else "8B") for each in people)
    lesson(workspace, "Art", 0, "abc", unsure="e")
    lesson(workspace, "Maths", 1, "af", unsure="ce")
    return workspace


def test_the_day_says_who_is_where_and_what_is_not_confirmed(school):
    save_roster(school, "Late shift", [Student("g", "Gus")])
    assert whereabouts(school) == {
        "a": "in",
        "b": "seen, then absent",
        "c": "seen, then absent?",
        "d": "not in",
        "e": "not in?",
        "f": "came later",
        "g": "no mark",
    }
    marks = invoke(school, "day", "--date", DAY, "--json")
    assert len(marks) == 12
    assert [(m["class"], m["id"]) for m in marks if not m["confirmed"]] == [
        ("Art", "e"),
        ("Maths", "c"),
        ("Maths", "e"),
    ]
    told = invoke(school, "day", "--date", DAY)
    assert ("Ann" in told, "Gus" in told, "2 registers to finish" in told) == (False, False, True)
    drill = invoke(school, "day", "--date", DAY, "--fire-drill")
    assert all(text in drill for text in ("Gus", "10:01 Maths", "arrivals only"))
    sheets = cells(invoke(school, "day", "--date", DAY, "--workbook"))
    assert sheets["By lesson"][-1][4:] == (
        "2 of 6",
        "2 not confirmed",
        "Ben (absent); Cy (absent?); Di (absent); Ed (absent?)",
    )
    assert [row[0] for row in sheets["Fire drill"][3:]] == list("gabfcde")
    invoke(school, "session", "cancel", "Maths")
    assert whereabouts(school)["b"] == "in"
    assert invoke(school, "day", "--date", "2026-01-06", "--json") == []


def test_a_teachers_saved_edit_is_in_the_answer(school):
    invoke(school, "cover", "Art", "Ms May of Maths")  # names a month and another class, and is no new title
    invoke(school, "left-early", "Art", "a", "--at", "9:30")
    for words, person in [(("day", "--date", DAY), "d"), (("student", "E"), "e")]:
        book = openpyxl.load_workbook(path := invoke(school, "report", "Art").strip())
        next(row for row in book.active.iter_rows() if row[0].value == person)[2].value = "Excused"
        book.save(path)
        assert next(m["status"] for m in invoke(school, *words, "--json") if m["id"] == person) == "excused"


def test_a_lesson_whose_bell_has_gone_with_no_session_is_named(school, monkeypatch):
    school.timetable_file.write_text("Art: Mon 09:00-09:50\nArt: Mon 11:00-11:50\nArt: Mon 14:00-14:50\n")
    monkeypatch.setattr(time, "time", lambda: NINE + 3 * HOUR)
    assert [slot.starts for slot in office.lessons_not_started(school, DAY)] == [NINE + 2 * HOUR]


def test_a_student_has_rates_lateness_and_runs_that_only_confirmed_absences_make(school):
    lesson(school, "Art", 24, "a", unsure="b")
    lesson(school, "Art", 48, "a")
    lesson(school, "Maths", 49, {"b": 900})
    lesson(school, "Art", 72, "a")
    lesson(school, "Art", 96, "a", unsure="b")
    assert [(m["class"], m["date"], m["status"], m["confirmed"]) for m in invoke(school, "student", "B", "--json")][
        :3
    ] == [
        ("Art", "2026-01-05", "present", True),
        ("Maths", "2026-01-05", "absent", True),
        ("Art", "2026-01-06", "absent", False),
    ]
    assert invoke(school, "student", "b").splitlines()[-2:] == [
        "Ben, 7/A: 40% (2 of 5), 2 not confirmed. Late 1 time, by 15 min on average.",
        "Absent from 2 lessons on 2 days, 2026-01-05 to 2026-01-07.",
    ]
    assert [run.is_current for run in office.student_report(school, "d").runs] == [True]
    sheets = cells(path := invoke(school, "student", "b", "--workbook"))
    assert [row[3] for row in sheets["Marks"][2:5]] == ["Present", "Absent", "Absent?"]
    assert "Ann" not in str(sheets)
    with zipfile.ZipFile(path.strip()) as parts:
        assert not [name for name in parts.namelist() if "media" in name]
    with pytest.raises(AttendError, match="Nobody has"):
        invoke(school, "student", "zz")


def test_totals_for_the_school_and_for_a_tutor_group(school):
    rates = {row["id"]: row["rate"] for row in invoke(school, "school", "--json")}
    assert rates == {"a": 1, "b": 0.5, "c": 1, "d": 0, "e": None, "f": 0.5}
    assert [row["id"] for row in invoke(school, "school", "--group", "7/a", "--json")] == ["a", "b"]
    sheets = cells(invoke(school, "school", "--workbook"))
    assert [row[:2] for row in sheets["Tutor groups"][2:]] == [("7/A", 0.75), ("8B", 0.4)]
    assert [row[:2] for row in sheets["Classes"][2:]] == [("Art", 0.6), ("Maths", 0.5)]
    assert "Di" not in str(cells(invoke(school, "school", "--group", "7/A", "--workbook")))
    for words, told in [(("--group", "9Z"), "The groups are 7/A, 8B"), (("--from", "2026-02-01"), "no mark")]:
        with pytest.raises(AttendError, match=told):
            invoke(school, "school", *words)


def test_leaving_early_and_cover_show_everywhere_and_can_be_undone(school):
    invoke(school, "left-early", "Art", "b", "--at", "9:30", "--reason", "dentist")
    invoke(school, "cover", "Art", "Mr  Maths")
    ben = invoke(school, "register", "Art", "--json")[1]
    assert (ben["status"], ben["how"]) == ("present", "camera; left early at 09:30 (dentist)")
    assert whereabouts(school)["b"] == "left early"
    assert "Mr Maths (cover)" in invoke(school, "day", "--date", DAY)
    sheet = str(cells(invoke(school, "report", "Art")))
    assert all(text in sheet for text in ("Covered by Mr Maths", "Left early: Ben at 09:30"))
    assert invoke(school, "undo", "Art").startswith("Undid the cover.")
    assert invoke(school, "undo", "Art").startswith("Undid leaving early for Ben.")
    assert "Mr Maths" not in invoke(school, "register", "Art")
    assert whereabouts(school)["b"] == "seen, then absent"
    for words, told in [
        (("d", "--at", "9:30"), "Di is absent"),
        (("b", "--at", "8:30"), "not there until 09:01"),
        (("b", "--at", "soon"), "not a time"),
        (("b",), "not today"),
    ]:
        with pytest.raises(AttendError, match=told):
            invoke(school, "left-early", "Art", *words)


@pytest.mark.parametrize(
    ("reason", "told"), [("no picture", "failed at 09:09"), ("paused", "was not watching at 09:00")]
)
def test_a_dead_camera_asks_the_teacher_to_take_the_register(workspace, reason, told):
    gaps = [Event(Kind.OUTAGE, NINE, reason="not started"), Event(Kind.OUTAGE, NINE + 551, reason=reason)]
    past_session(workspace, NINE, {}, students=PUPILS, events=gaps, minutes=13)
    sheet = str(cells(invoke(workspace, "report", "lab")))
    assert f"The camera {told}" in sheet
    assert "Please take the register: 6 students are unmarked." in sheet
    assert set(whereabouts(workspace).values()) == {"no mark"}
    invoke(workspace, "mark", "lab", *"abcdef", "present")
    assert "Please take" not in invoke(workspace, "register", "lab")


_WHO, _WHEN = st.sampled_from("abc"), st.sampled_from([NINE + 5, NINE + 50, NINE + 900])
_EVENTS = st.one_of(
    st.just(Event(Kind.TIMETABLED, NINE + 1000)),  # so that the last sighting is of someone on the way out
    st.builds(Event, st.just(Kind.SEEN), _WHEN, _WHO, detail=st.just({"decided": NINE})),
    st.builds(Event, st.just(Kind.MARKED), _WHEN, _WHO, detail=st.just({"status": "absent"})),
    st.builds(Event, st.just(Kind.DOUBT), _WHEN, detail=st.just({"candidates": [["a", 0.4], ["b", 0.4]]})),
    st.builds(Event, st.sampled_from([Kind.LEAVE, Kind.EXCLUDED]), _WHEN, _WHO),
    st.builds(Event, st.sampled_from([Kind.UNRECOGNISED, Kind.CONFIRMED, Kind.OUTAGE, Kind.RECOVERED]), _WHEN),
)


@settings(max_examples=60)
@given(st.lists(_EVENTS, max_size=7))
def test_lines_read_alone_are_the_lines_in_the_roll(workspace, events):
    session = past_session(workspace, NINE, {}, students=PUPILS[:3], events=events)
    with workspace.register() as register:
        roll, missing = register.roll(session), register.roll_of_the_missing(session)
        assert tuple(register.line(session, person) for person in "abc") == roll.lines
    assert set(missing.lines) <= set(roll.lines)
    assert what_is_unfinished(missing) == what_is_unfinished(roll)
