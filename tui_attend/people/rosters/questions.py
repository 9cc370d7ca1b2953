"""What only the admin can say of a roster: whether a row is someone who is known already."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tui_attend.errors import AttendError
from tui_attend.people.names import Student
from tui_attend.people.rosters.id_history import IdHistory, Scope
from tui_attend.people.same_name import name_key
from tui_attend.text import find_caseless, some_of

MOST_TOLD = 3


@dataclass(frozen=True)
class Answers:
    """The admin's answers to an IdentityQuestion. Each item is the `subject` of a Clash."""

    same: Collection[str] = ()
    """The row in question is the person who is known."""
    new: Collection[str] = ()
    """It is somebody else, who gets an ID of their own."""

    def spelt_as(self, known: Collection[str]) -> "Answers":
        return Answers(*({find_caseless(id, known) or id for id in ids} for ids in (self.same, self.new)))


class Clash(NamedTuple):
    """A row that may or may not be someone who is known."""

    subject: str
    """What an answer names: the ID that they share, or else the name. One ID can raise both questions at once."""
    known: str
    """The known person's ID."""
    name: str
    """On the row."""
    told: str


class IdentityQuestion(AttendError):
    """Rows may be people who are already known. Ask about each of the `clashes`, and retry with the Answers."""

    def __init__(self, found: Sequence[Clash]) -> None:
        subject = shlex.quote(found[0].subject)
        remedy = (
            f"If it is the same person, import it with --same-person {subject}. If not, with --new-person {subject}."
        )
        if sum(clash.subject == clash.known for clash in found) > 1:
            remedy += " If the numbers only count within the class, import it with --id-column none."
        super().__init__(some_of([clash.told for clash in found], MOST_TOLD, "; ") + ".", remedy)
        self.clashes = list(found)


def ask_about(
    history: IdHistory, scope: Scope, students: Sequence[Student], answers: Answers, refusing: Collection[str] = ()
) -> dict[str, str]:
    """Raise IdentityQuestion unless everyone keeps their own face, consent and history.

    `refusing` are those whom the roster itself opts out. Returns the earlier ID, by the new one, of those who opted
    out under another.
    """
    found, moved = clashes(history, scope, students, answers.same), {}
    for student, earlier in _namesakes_who_refused(history, students, answers.same):
        if find_caseless(student.name, answers.same):
            moved[student.id] = earlier
        elif not find_caseless(student.name, answers.new) and student.id not in refusing:
            told = f"{student.name} opted out under the ID {earlier}, but is listed as someone new"
            found.append(Clash(student.name, earlier, student.name, told))
    if found:
        raise IdentityQuestion(found)
    return moved


def clashes(history: IdHistory, scope: Scope, students: Sequence[Student], same: Collection[str]) -> list[Clash]:
    """Find the rows whose ID is somebody else's. An ID with no history, as after a wrong import, is free."""
    people = history.people
    renamed = [s for s in students if s.id in people and s.id not in same and s.name != people[s.id].name]
    if not renamed:
        return []
    elsewhere, found = history.classes_by_person(apart_from=scope.classes), []
    classmates = {people[person].name: person for person in scope.members}
    for student in renamed:
        known = people[student.id].name
        # Jon Smith's number beside John Smith's name is no correction when both are in the class.
        if history.is_named(student.id, student.name) and student.name not in classmates:
            continue
        if (where := elsewhere.get(student.id)) or history.has_history(student.id):
            who = f"{known} in {where}, but" if where else f"on record as {known}, but is"
            found.append(Clash(student.id, student.id, student.name, f"ID {student.id} is {who} {student.name} here"))
    return found


def _namesakes_who_refused(
    history: IdHistory, students: Sequence[Student], same: Collection[str]
) -> list[tuple[Student, str]]:
    """Newcomers with the name of someone who opted out. If the list has both, they are two."""
    people = history.people
    new = [s for s in students if s.id not in people or not (s.id in same or history.is_named(s.id, s.name))]
    if not new:
        return []
    listed, refused = {student.id for student in students}, defaultdict(set)
    for person, consent in history.register.consents().items():
        if not consent.given and person in people and person not in listed:
            for name in (people[person].name, *people[person].former_names):
                for word in name_key(name):
                    refused[word].add(person)
    return [
        (student, person)
        for student in new
        for person in sorted({person for word in name_key(student.name) for person in refused.get(word, ())})
        if history.is_named(person, student.name)
    ]
