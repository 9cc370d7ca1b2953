"""Enrolling one person after another, each after their consent."""

from collections.abc import Sequence

from tui_attend.people.names import Student
from tui_attend.reports.often_missed import RECENT_WEEKS, OftenMissed
from tui_attend.text import pluralise
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.flows.consent import ask_consent
from tui_attend.tui.flows.rooms import choose_room


async def enrol_people(app: BaseApp, first: Student, classmates: Sequence[Student]) -> Student:
    """Goes round the class from `first`, and returns the last person."""
    from tui_attend.tui.screens.enrolment import Enrolment

    if (room := await choose_room(app, "Enrol with which room's camera?")) is None:
        return first
    place = classmates.index(first) if first in classmates else -1
    others = [each for each in (*classmates[place + 1 :], *classmates[: max(place, 0)]) if needs_enrolling(app, each)]
    for person, following in zip([first, *others], [*others, None], strict=True):
        consent = app.state.consents.get(person.id)
        agreed = (consent and consent.given) or await ask_consent(app, person, enrolling=True)
        if agreed is False and person != first:  # one opt-out does not hold up the queue
            continue
        if not (agreed and await app.ask(Enrolment(person, following, room))):
            break
    return person


async def enrol_often_missed(app: BaseApp, missed: Sequence[OftenMissed]) -> None:
    """List those whom the camera often misses, and enrol the one that is chosen."""
    poses = app.state.training.poses if app.state.training else {}
    options = [
        Option(
            each.student,
            each.student.name,
            f"missed {each.missed} of {each.attended}, {pluralise(poses.get(each.student.id, 0), 'pose')}",
        )
        for each in missed
    ]
    about = f"In the last {RECENT_WEEKS} weeks. Choose one to add poses."
    if student := await app.ask(Choose("Often missed", options, about=about)):
        await enrol_people(app, student, [each.student for each in missed])


def needs_enrolling(app: BaseApp, person: Student) -> bool:
    state = app.state
    consent, poses = state.consents.get(person.id), state.training.poses.get(person.id, 0) if state.training else 0
    return poses < state.settings.poses_needed and (consent is None or consent.given)
