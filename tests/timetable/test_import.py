"""Importing calendars and tables of lessons."""

from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import STUDENTS, attend, invoke
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.rooms import add_room, read_rooms
from tui_attend.text import format_time
from tui_attend.timetable.file import load_timetable, read_timetable
from tui_attend.timetable.importing.ical import read_calendar
from tui_attend.timetable.importing.listing import ClassFinder
from tui_attend.timetable.importing.table import read_table, text_sheets

TODAY = date(2027, 1, 2)
CLASSES = ["Biology 7", "Art", "7A-Ma1", "Química"]
BIOLOGY = "UID:1 SUMMARY:BIOLOGY_7 DTSTART;TZID=Europe/London:20270301T090000 DURATION:PT50M"
TABLE = "Class,Day,Start,End,Room\nart,Mon,9:00,9:50,studio\nBiology 7,Mon,9:00,9:50,Lab 1\nChess,Fri,9:00,9:50,Hall\n"


def calendar(*events, header=""):
    """Each event's lines are separated by spaces, and _ stands for a space."""
    lines = " ".join(f"BEGIN:VEVENT {event} END:VEVENT" for event in events)
    return "\r\n".join(f"BEGIN:VCALENDAR VERSION:2.0 {header} {lines} END:VCALENDAR".split()).replace("_", " ")


def from_calendar(*events, header=""):
    return read_calendar(calendar(*events, header=header), ClassFinder(CLASSES), TODAY, lambda done, total: None)


def from_table(text):
    return read_table(text_sheets(text), ClassFinder(CLASSES), TODAY)


def lines(listing):
    return [str(entry) for entry in listing.entries]


def meetings(listing):
    slots = read_timetable("\n".join(lines(listing))).slots(TODAY, date(2027, 12, 31))
    return [f"{slot.day:%m-%d} {format_time(slot.starts)} {slot.room}".strip() for slot in slots]


def test_a_series_with_its_exceptions_across_a_change_of_the_clocks(london):
    listing = from_calendar(
        f"{BIOLOGY} LOCATION:Lab RRULE:FREQ=WEEKLY;UNTIL=20270412T080000Z EXDATE:20270308T090000Z",
        "UID:1 RECURRENCE-ID:20270315T090000Z DTSTART:20270316T140000Z DTEND:20270316T145000Z LOCATION:Hall",
        "UID:1 RECURRENCE-ID:20270405T080000Z DTSTART:20270405T080000Z DURATION:PT50M STATUS:CANCELLED",
        "UID:2 SUMMARY:Art DTSTART:20270302T090000 DURATION:PT1H RRULE:FREQ=DAILY STATUS:CANCELLED",
    )
    assert lines(listing) == [
        "Biology 7: Mon 09:00-09:50 in Lab, 2027-03-01 to 2027-04-12, except 2027-03-08 to 2027-03-15, 2027-04-05",
        "Biology 7: Tue 2027-03-16 14:00-14:50 in Hall",
    ]


@pytest.mark.parametrize(
    ("start", "header", "times"),
    [
        (":20270322T090000Z", "", ["03-22 09:00", "03-29 10:00"]),
        (":20270322T090000Z", "X-WR-TIMEZONE:Europe/London", ["03-22 09:00", "03-29 09:00"]),
        (":20270322T090000", "", ["03-22 09:00", "03-29 09:00"]),
        (";TZID=America/Chicago:20270322T090000", "", ["03-22 14:00", "03-29 15:00"]),
        (";TZID=W._Europe_Standard_Time:20270322T090000", "", ["03-22 08:00", "03-29 08:00"]),
    ],
)
def test_times_are_this_pcs(london, start, header, times):
    event = f"SUMMARY:art DTSTART{start} DURATION:PT1H RRULE:FREQ=WEEKLY;COUNT=2"
    assert meetings(from_calendar(event, header=header)) == times


@pytest.mark.parametrize("ending", ["\r", "\n", " \r\n", "\r\n\r\n"])
def test_a_calendar_reads_the_same_however_its_lines_end(london, ending):
    text = calendar(f"{BIOLOGY} RRULE:FREQ=WEEKLY;UNTIL=20270308T090000Z").replace("\r\n", ending)
    listing = read_calendar(text, ClassFinder(CLASSES), TODAY, lambda done, total: None)
    assert meetings(listing) == ["03-01 09:00", "03-08 09:00"]


def test_a_lesson_with_no_end_is_followed_for_over_a_year(london):
    listing = from_calendar(f"{BIOLOGY} RRULE:FREQ=WEEKLY;INTERVAL=2")
    assert lines(listing) == ["Biology 7: Mon 09:00-09:50, every 2 weeks, 2027-03-01 to 2028-06-19"]
    assert "as far as 2028-06-30" in listing.notes[0]


def test_an_all_day_event_is_a_holiday_only_if_its_title_says_so():
    titles = ["Half_term", "Holiday_concert", "Last_day_before_the_holidays", "Art"]
    listing = from_calendar(*(f"SUMMARY:{t} DTSTART;VALUE=DATE:20270215 DTEND;VALUE=DATE:20270220" for t in titles))
    assert lines(listing) == ["Holiday: 2027-02-15 to 2027-02-19 (Half term)"]
    assert len(listing.left_out) == 3


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (f"{BIOLOGY} RRULE:FREQ=SECONDLY", "repeats as no lesson"),
        (f"{BIOLOGY} RRULE:FREQ=DAILY;INTERVAL=0", "repeats as no lesson|no readable RRULE"),
        (f"{BIOLOGY} RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "repeats as no lesson"),
        (f"{BIOLOGY} RRULE:FREQ=DAILY;BYHOUR=1,2,3,4,5;BYMINUTE=1,2,3,4,5", "repeats as no lesson"),
        ("SUMMARY:Art DTSTART:00020101T090000 DURATION:PT1H RRULE:FREQ=DAILY", "repeat over"),
        ("SUMMARY:Art DTSTART;TZID=Nowhere:20270301T090000 DURATION:PT1H", "“Nowhere” is unknown"),
        ("SUMMARY:Art DTSTART:soon", "no readable DTSTART"),
        (f"{BIOLOGY} RRULE:FREQ=WEEKLY EXDATE:soon", "no readable EXDATE"),
    ],
)
def test_a_calendar_that_cannot_be_followed_is_refused(event, cause):
    with pytest.raises(AttendError, match=cause):
        from_calendar(event)


@given(st.sets(st.integers(0, 50), min_size=1))
def test_single_events_become_lines_that_meet_on_just_their_days(weeks):
    days = [date(2027, 1, 4) + timedelta(weeks=week) for week in sorted(weeks)]
    listing = from_calendar(*(f"UID:same SUMMARY:Art DTSTART:{day:%Y%m%d}T090000 DURATION:PT1H" for day in days))
    assert meetings(listing) == [f"{day:%m-%d} 09:00" for day in days]


@pytest.mark.parametrize(
    ("title", "fitting"),
    [
        ("QUIMICA", ["Química"]),
        ("7a/MA1", ["7A-Ma1"]),
        ("Biology 7 (Mr Okafor)", ["Biology 7"]),
        ("Biology 7 & Art", ["Art", "Biology 7"]),
        ("Biology", []),
        ("Biology 70", []),
        ("Biology 7 parents' evening", []),
        ("Art - staff meeting", []),
    ],
)
def test_a_title_finds_its_class_and_is_never_guessed(title, fitting):
    assert ClassFinder(CLASSES).fitting(title) == fitting


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Spring\n\nKurs;Tag;Beginn;Ende;Raum\nArt;Di;9.00;9.50;B1", "Art: Tue 09:00-09:50 in B1"),
        ("Course\tDays\tTime\tLocation\nArt\tMWF\t1:00 PM - 1:50 PM\tTBA", "Art: Mon, Wed, Fri 13:00-13:50"),
        ("Subject,Group,Day,Start,Duration (min)\nBiology,7,1,0900,50", "Biology 7: Mon 09:00-09:50"),
        ("Class,Day,From,To,Week\nArt,Thurs,0.375,0.5,Week 2", "Art: Thu 09:00-12:00, week B"),
        ("Class,Day,Start,End,Week\nArt,Thu,9,10,A/B", "Art: Thu 09:00-10:00"),
        ("Class,Day,Start,End\nArt,2Mon,9,10", "Art: Mon 09:00-10:00, week B"),
        ('Module,Day,Start,End,Weeks\nArt,Mon,9,10,"1-5, 7"', "Art: Mon 09:00-10:00, weeks 1-5,7"),
        ("Class,Date,Start,End\nArt,03/02/2027,9,10\nChess,13/02/2027,9,10", "Art: Wed 2027-02-03 09:00-10:00"),
        (
            "Class,Date,Time\nArt,2027-02-01,9-10\nArt,2027-02-08,9-10\nArt,2027-02-22,9-10",
            "Art: Mon 09:00-10:00, 2027-02-01 to 2027-02-22, except 2027-02-15",
        ),
        ("Title,Start,End\nArt,2027-02-03T09:00,2027-02-03T10:00", "Art: Wed 2027-02-03 09:00-10:00"),
        (
            "Class,Day,Start time,End time,Start date,End date\nArt,Mon,9,10,4 Jan 2027,26 Mar 2027",
            "Art: Mon 09:00-10:00, 2027-01-04 to 2027-03-26",
        ),
    ],
)
def test_a_table_as_schools_write_it(text, meant):
    assert lines(from_table(text)) == [meant]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Class,Day,Period\nArt,Mon,1", "no headings"),
        ("Class,Day,Start,End\nArt,Mon,9,10\nArt,Mnday,9,10", "Row 3: “mnday” is not a day"),
        ("Class,Date,Start,End\nArt,03/02/2027,9,10", "day or the month first"),
        ("Class,Day,Start,End\nArt,Mon,1:00,1:50", "morning or afternoon"),
        ("Class,Day,Start,End,Week\nArt,Mon,9,10,C", "not a week"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(AttendError, match=cause):
        from_table(text)


@pytest.fixture
def school(workspace):
    for name in CLASSES:
        save_roster(workspace, name, STUDENTS)
    workspace.timetable_file.write_text("# Mine\nQuímica: Fri 2-3pm\n")
    return workspace


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "lessons.csv").write_text(TABLE)
    return path


def written(workspace):
    return workspace.timetable_file.read_text("utf-8-sig").splitlines()


def test_an_import_replaces_the_last_and_keeps_the_admins_lines(school, file):
    add_room(school, "Studio", "rtsp://127.0.0.1/studio")
    told = attend(school, "timetable", "import", file, "--dry-run").stdout
    assert "“Chess” fits no class" in told
    assert "New, with no camera yet: Lab 1." in told
    assert (len(written(school)), len(read_rooms(school))) == (2, 1)

    invoke(school, "timetable", "import", file)
    invoke(school, "timetable", "cancel", "Art", "1 Jan 2091")
    once = written(school)
    invoke(school, "timetable", "import", file)
    assert written(school) == once
    assert read_rooms(school) == {"Studio": "rtsp://127.0.0.1/studio", "Lab 1": ""}

    invoke(school, "class", "rename", "Biology 7", "Biology 8")
    file.write_text(TABLE.replace("Biology 7,Mon", "Biology 8,Tue"))
    invoke(school, "timetable", "import", file)
    assert written(school) == [
        "# Mine",
        "Química: Fri 2-3pm",
        "Art: Mon 09:00-09:50 in Studio  # imported",
        "Biology 8: Tue 09:00-09:50 in Lab 1  # imported",
        "Art: cancelled 2091-01-01",
    ]
    assert not load_timetable(school).problems


def test_a_rooms_name_is_freed_of_what_exports_add(school, file):
    file.write_text("Class,Day,Time,Room\nArt,Mon,9-10,Lab 1\0\nArt,Tue,9-10,Hall; https://example.org/join")
    invoke(school, "timetable", "import", file)
    assert list(read_rooms(school)) == ["Hall", "Lab 1"]


def test_a_single_room_is_the_workspaces_camera_and_the_admins_line_wins_a_clash(school, file):
    file.write_text("Class,Day,Time,Room\nArt,Mon,9-10,B12\nBiology 7,Tue,9-10,b12\nArt,Fri,2-3pm,B12")
    assert "overlaps “Química" in attend(school, "timetable", "import", file).stdout
    timetable = load_timetable(school)
    assert (read_rooms(school), timetable.problems) == ({}, ())
    assert [slot.room for slot in timetable.slots(date(2027, 1, 4), date(2027, 1, 8))] == ["", "", ""]


def test_a_workbook_with_a_sheet_for_each_week_asks_which_is_a(school, tmp_path):
    book = openpyxl.Workbook()
    for title, name in (("Week A", "Art"), ("Week B", "Biology 7")):
        sheet = book.create_sheet(title)
        sheet.append(["Class", "Day", "Start", "End", "First date"])
        sheet.append([name, "Monday", time(9), time(9, 50), datetime(2027, 1, 4)])
    book.save(path := tmp_path / "weeks.xlsx")
    with pytest.raises(AttendError, match="--first-week"):
        invoke(school, "timetable", "import", path)
    assert len(written(school)) == 2
    invoke(school, "timetable", "import", path, "--first-week", "2027-01-11")
    invoke(school, "timetable", "import", path)
    slots = load_timetable(school).slots(date(2027, 1, 4), date(2027, 1, 11))
    assert [slot.class_name for slot in slots] == ["Biology 7", "Química", "Art"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Class,Day,Time\nChess,Mon,9-10", "no lesson to come"),
        ("Class,Day,Time\nQuímica,Mon,9-10", "--yes"),
        (calendar(BIOLOGY)[:-20], "calendar"),
    ],
)
def test_a_refused_import_changes_nothing(school, file, text, cause):
    invoke(school, "timetable", "import", file)
    before = written(school)
    file.write_text(text)
    with pytest.raises(AttendError, match=cause):
        invoke(school, "timetable", "import", file)
    assert written(school) == before
