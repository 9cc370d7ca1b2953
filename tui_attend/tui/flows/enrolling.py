"""Enrolling one person after another, each after their consent."""

from collections.abc import Sequence

from tui_attend.people.names import Student
from tui_attend.tui.base_app import BaseApp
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


def needs_enrolling(app: BaseApp, person: Student) -> bool:
    state = app.state
    consent, poses = state.consents.get(person.id), state.training.poses.get(person.id, 0) if state.training else 0
    return poses < state.settings.poses_needed and (consent is None or consent.given)
