import pytest

from tests.mail import MailHost
from tests.support import STUDENTS, invoke
from tui_attend.people.rosters.sync import save_roster


@pytest.fixture
def host():
    with MailHost() as host:
        yield host


@pytest.fixture
def classes(workspace):
    """Two classes, each with a teacher. Mail is not set up."""
    for name, students in (("art", STUDENTS[:3]), ("maths", STUDENTS[3:6])):
        save_roster(workspace, name, students)
        invoke(workspace, "class", "set", name, "--teacher", name.title(), "--email", f"{name}@school.example")
    return workspace


@pytest.fixture
def school(classes, host):
    invoke(classes, "settings", "mail_server", host.url)
    invoke(classes, "settings", "mail_from", "register@school.example")
    return classes
