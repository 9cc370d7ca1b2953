"""Recording consents and opt-outs."""

from collections.abc import Sequence
from datetime import date

from tui_attend.errors import AttendError
from tui_attend.people.crops import remove_crops_of
from tui_attend.people.directory import NO_CONSENT, OPTED_OUT, read_directory
from tui_attend.people.withdrawals import note_withdrawal
from tui_attend.register.events import Consent, current_user
from tui_attend.workspace import Workspace

LONGEST_REFERENCE = 200


def record_consent(
    workspace: Workspace, people: Sequence[str], *, given: bool, day: date | None = None, reference: str = ""
) -> None:
    """Record consent, or an opt-out, for these IDs. It holds at once, also in a running session.

    `day` is the date on the form, and `reference` says where the form is kept.
    """
    day = day or date.today()
    if len(reference) > LONGEST_REFERENCE:
        raise AttendError("The reference is too long.", f"Keep it under {LONGEST_REFERENCE} characters.")
    if given and day > date.today():
        raise AttendError(f"Consent cannot be dated {day}, which is still to come.", "Give the date on the form.")
    with workspace.register() as register, register.transaction():
        known = register.consents()
        for person in people:
            if given and (last := known.get(person)) and not last.given and day < min(last.day, date.today()):
                raise AttendError(
                    f"{person} opted out on {last.day}, after this consent of {day}. Nothing was changed.",
                    "Only a newer consent replaces an opt-out.",
                )
            register.record_consent(Consent(person, given, day, reference, current_user()))
    if not given:
        follow_up_opt_outs(workspace, people)


def follow_up_opt_outs(workspace: Workspace, people: Sequence[str]) -> None:
    """Delete these people's review crops, and add their opt-outs to the privacy log."""
    if people:
        remove_crops_of(workspace, people)
        note_withdrawal(workspace, people, "consent")


def namesake_warnings(workspace: Workspace, refusing: Sequence[str]) -> list[str]:
    """Warn of students who share a name with someone who opted out: they may be one pupil with two IDs."""
    return [
        f"{student.name} ({student.id}) has the same name, and is still matched. If it is the same pupil, opt out too."
        for student in read_directory(workspace).still_matched_as(refusing)
    ]


def describe_consent(consent: Consent | None) -> str:
    if consent is None:
        return NO_CONSENT
    words = f"{'consented' if consent.given else OPTED_OUT} on {consent.day}"
    return f"{words} ({consent.reference})" if consent.reference else words
