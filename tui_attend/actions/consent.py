"""Recording consent, or an opt-out."""

from collections.abc import Sequence
from datetime import date

from tui_attend.people.consent import namesake_warnings, record_consent
from tui_attend.people.names import Student
from tui_attend.workspace import Workspace


def set_consent(
    workspace: Workspace, students: Sequence[Student], day: date | None, reference: str, *, given: bool
) -> list[str]:
    """Record the answer, and return a warning for each namesake whom an opt-out leaves matched."""
    people = [student.id for student in students]
    record_consent(workspace, people, given=given, day=day, reference=reference)
    return [] if given else namesake_warnings(workspace, people)
