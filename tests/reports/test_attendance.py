from datetime import date, datetime

from tests.support import invoke, past_session
from tui_attend.people.names import Student
from tui_attend.people.rosters.editing import rename_person
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Event, Kind
from tui_attend.reports.attendance import Tally, attendance_so_far, class_attendance

ANN, BOB, CY = Student("007", "Ann Müller"), Student("008", "Bob Stone"), Student("009", "=Cy")


def on(day):
    return datetime(2021, 1, day, 9).timestamp()


def short_term(workspace):
    """Bob leaves after two sessions and Cy joins."""
    past_session(workspace, on(4), {"007": 5}, students=[ANN, BOB])
    past_session(workspace, on(5), {"007": 900}, students=[ANN, BOB], events=[Event(Kind.UNRECOGNISED, on(5))])
    past_session(workspace, on(6), {"009": 5}, students=[ANN, CY], events=[Event(Kind.CANCELLED, on(6))])
    past_session(workspace, on(7), {}, students=[ANN, CY])  # the camera saw nobody
    past_session(workspace, on(8), {"007": 5}, students=[ANN, CY])
    invoke(workspace, "mark", "lab", "009", "excused")
    past_session(workspace, on(11), {"009": 5}, students=[ANN, CY])
    rename_person(workspace, "007", "Ann Stone")
    save_roster(workspace, "lab", [CY, Student("007", "Ann Stone")])


def test_only_what_counts_is_counted(workspace):
    short_term(workspace)
    attendance = class_attendance(workspace, "lab")
    cy, ann, bob = attendance.students
    assert (ann.name, ann.tally, ann.tally.rate) == ("Ann Stone", Tally(present=2, late=1, absent=1, unmarked=1), 0.75)
    assert (bob.left, str(bob.tally)) == (True, "0% (0 of 1), 1 not confirmed")
    assert [line and line.status for line in cy.lines] == [None, None, None, "unmarked", "excused", "present"]
    assert [tally.rate for tally in attendance.by_session] == [0.5, 1, None, None, 1, 0.5]
    assert attendance.total == Tally(3, 1, 3, 1, 2, 1)
    assert (attendance.below(75), attendance.below(76)) == ([bob], [bob, ann])
    assert len(class_attendance(workspace, "lab", date(2021, 1, 7), date(2021, 1, 8)).students) == 2


def test_attendance_so_far_spans_classes_and_follows_corrections(workspace):
    short_term(workspace)
    past_session(workspace, on(12), {"008": 5}, class_name="art", students=[BOB])
    assert attendance_so_far(workspace)["008"] == Tally(present=1, absent=2, unconfirmed=1)
    invoke(workspace, "mark", "lab", "008", "late", "--date", "2021-01-05")
    invoke(workspace, "session", "cancel", "art")
    assert attendance_so_far(workspace)["008"] == Tally(late=1, absent=1)


def test_only_confirmed_absences_count_against_anyone(workspace):
    past_session(workspace, on(4), {"007": 5}, students=[ANN, BOB], events=[Event(Kind.UNRECOGNISED, on(4))])
    assert class_attendance(workspace, "lab").below(80) == []
    assert [row["rate"] for row in invoke(workspace, "totals", "lab", "--json")] == [1, None]
    invoke(workspace, "confirm", "lab")
    assert [(s.id, s.tally.rate) for s in class_attendance(workspace, "lab").below(80)] == [("008", 0)]
