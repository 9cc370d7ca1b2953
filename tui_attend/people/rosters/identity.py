"""Who each row of a roster is. An ID is one person for good, as their face, consent and attendance go by it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from tui_attend.errors import AttendError
from tui_attend.people.names import Student, checked_student
from tui_attend.people.rosters.id_history import GENERATED_ID, IdHistory, Scope
from tui_attend.people.rosters.questions import Answers, clashes
from tui_attend.people.rosters.reading import RosterFile
from tui_attend.people.rosters.rows import RosterRow
from tui_attend.people.same_name import name_key

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
"""What Excel makes of a long number."""
_MOST_COMPARED = 10_000
"""Pairs of a joiner's and a leaver's name that are compared. More is a new list, not a few corrections."""


def identify(history: IdHistory, scope: Scope, listing: RosterFile, answers: Answers) -> list[Student]:
    """Turn each row into a student with an ID. `questions.ask_about` then checks that no ID changes owner."""
    entries, members = listing.entries, scope.members
    ids = _stated_ids(history, scope, listing, answers)
    if unnumbered := [entry for entry in entries if entry.place not in ids]:
        ids |= _ids_by_name(history, scope, unnumbered, set(ids.values()))
        free = {person for person, listed in members.items() if listed} | _confirmed_by_admin(history, answers)
        ids |= _ids_by_spelling(history, free - set(ids.values()), [e for e in entries if e.place not in ids])
    unused = history.unused_ids(ids.values()) if len(ids) < len(entries) else iter(())

    students, rows = [], defaultdict(list)
    for entry in entries:
        try:
            if entry.place not in ids and entry.ids and _ROUNDED.fullmatch(entry.ids[0]):
                raise AttendError(
                    f"A spreadsheet program has rounded the ID to {entry.ids[0]}.",
                    "Format the column as text, and enter the IDs again.",
                )
            students.append(checked_student(ids.get(entry.place) or next(unused), entry.name))
        except AttendError as error:
            raise AttendError(f"{entry.place}: {error.cause}", error.remedy) from None
        rows[students[-1].id.casefold()].append(str(entry.row))
    for student in students:
        if len(same := rows[student.id.casefold()]) > 1:
            raise AttendError(f"ID {student.id} is on rows {' and '.join(same[:9])}.", "Give each student one row.")
    return students


def _confirmed_by_admin(history: IdHistory, answers: Answers) -> set[str]:
    """Known people whom the admin has said, by ID or by name, are on this list."""
    names = {name_key(subject) for subject in answers.same if subject not in history.people}
    by_name = {id for id, record in history.people.items() if name_key(record.name) in names} if names else set()
    return by_name | (history.people.keys() & set(answers.same))


def _stated_ids(history: IdHistory, scope: Scope, listing: RosterFile, answers: Answers) -> dict[str, str]:
    """Return, by row, the file's IDs that can be trusted. The other rows are matched by name."""
    members = scope.members
    finder = _IdFinder(history, members, listing.entries)
    stated = {e.place: Student(found, e.name) for e in listing.entries if (found := finder.id_of(e))}
    by_name = defaultdict(set)
    for person in members:
        by_name[name_key(history.people[person].name)].add(person)

    def own_ids(student: Student) -> set[str]:
        """The members whom this row names, if its number is not theirs."""
        namesakes = by_name.get(name_key(student.name), set())
        return set() if student.id in namesakes else namesakes

    taken = {clash.known for clash in clashes(history, scope, list(stated.values()), answers.same)}
    if listing.roll_numbers and (taken or any(map(own_ids, stated.values()))):
        # They count only within a class, and shift when somebody leaves.
        return {row: student.id for row, student in stated.items() if student.id in answers.same}
    return {
        row: student.id
        for row, student in stated.items()
        # Someone whose number was another's got a generated ID, which the next import must find again.
        if student.id not in taken or not (student.id in answers.new or any(map(GENERATED_ID.match, own_ids(student))))
    }


class _IdFinder:
    """Finds the known ID behind one that changed its case, lost its zeros or moved to another column."""

    def __init__(self, history: IdHistory, members: Collection[str], entries: Sequence[RosterRow]) -> None:
        self._history, self._members = history, members
        self._spellings = {known.casefold(): known for known in history.people}
        listed = {entry.ids[0] for entry in entries if entry.ids}
        self._padded = defaultdict(list)
        for known in history.people.keys() - listed:
            if known.isdigit() and known[0] == "0":
                self._padded[known.lstrip("0") or "0"].append(known)

    def id_of(self, entry: RosterRow) -> str | None:
        people, is_named = self._history.people, self._history.is_named
        if not entry.ids or (_ROUNDED.fullmatch(entry.ids[0]) and entry.ids[0] not in people):
            return None
        best, *others = (self._spellings.get(stated.casefold(), stated) for stated in entry.ids)
        if best in people and (best in self._members or is_named(best, entry.name)):
            return best
        padded = sorted(self._padded.get(best, ()))
        for known in [*padded, *(other for other in others if other in self._members)]:
            if is_named(known, entry.name):
                return known
        return next((known for known in padded if known in self._members), best)


def _ids_by_name(
    history: IdHistory, scope: Scope, entries: Sequence[RosterRow], taken: Collection[str]
) -> dict[str, str]:
    """Match rows to the class's members by name. A namesake in another class may be someone else."""
    members, known, listed = scope.members, defaultdict(list), defaultdict(list)
    ids: dict[str, str] = {}
    for person in members:
        if person not in taken:
            known[name_key(history.people[person].name)].append(person)
    for entry in entries:
        listed[name_key(entry.name)].append(entry)
    for name, rows in listed.items():
        people = [person for person in known[name] if members[person]] or known[name]
        if len(rows) > 1 or len(people) > 1:
            ids |= (told_apart := _ids_by_class(scope, rows, people))
            rows = [entry for entry in rows if entry.place not in told_apart]
            people = [person for person in people if rows and person not in told_apart.values()]
        exact = {history.people[person].name: person for person in people}
        if len(exact) == len(people) == len(rows) and exact.keys() == {entry.name for entry in rows}:
            people = [exact[entry.name] for entry in rows]  # Li Wei and Wei Li
        elif len(people) > len(rows) or (len(rows) > 1 and _order_matters(history, scope, rows, people)):
            either = " or ".join(people if len(people) > 1 else [*people, "someone new"])
            raise AttendError(
                f"{rows[0].place}: {rows[0].name} could be {either}.",
                "Add an ID column and fill it in for them, or use `tui-attend roster remove` on the one who left.",
            )
        ids |= {entry.place: person for entry, person in zip(rows, people, strict=False)}
    return ids


def _ids_by_class(scope: Scope, rows: Sequence[RosterRow], people: Sequence[str]) -> dict[str, str]:
    """Match each of several namesakes' rows to the only one of them who is in its classes."""
    return _one_to_one([(row.place, person) for row in rows for person in people if _shares_class(scope, row, person)])


def _shares_class(scope: Scope, row: RosterRow, person: str) -> bool:
    return not row.classes.isdisjoint(scope.classes_of.get(person, ()))


def _order_matters(history: IdHistory, scope: Scope, rows: Sequence[RosterRow], people: Sequence[str]) -> bool:
    """Whether it matters which namesake is on which row: the rows differ on class, or on consent as recorded."""
    if any(row.classes and set(row.classes) != scope.classes_of.get(person) for row in rows for person in people):
        return True
    said = [entry.consent and entry.consent.given for entry in rows]
    if len(set(said)) == 1 or not people:
        return False
    consents = history.register.consents()
    return said != [
        *(consents[p].given if p in consents else None for p in people),
        *[None] * (len(rows) - len(people)),
    ]


def _ids_by_spelling(history: IdHistory, people: Collection[str], entries: Sequence[RosterRow]) -> dict[str, str]:
    """Match each row whose name is a respelling of exactly one of `people`, if no other row's is."""
    if len(people) * len(entries) > _MOST_COMPARED:
        people_by_key = defaultdict(list)
        for person in people:
            people_by_key[name_key(history.people[person].name)].append(person)
        pairs = [(entry.place, person) for entry in entries for person in people_by_key[name_key(entry.name)]]
    else:
        pairs = [
            (entry.place, person) for entry in entries for person in people if history.is_named(person, entry.name)
        ]
    return _one_to_one(pairs)


def _one_to_one(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    rows, ids = Counter(row for row, _ in pairs), Counter(person for _, person in pairs)
    return {row: person for row, person in pairs if rows[row] == ids[person] == 1}
