"""Which rows of a school's export are one pupil, so that the whole file can be checked as one list of people."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tui_attend.errors import AttendError
from tui_attend.people.rosters.choices import NO_COLUMN, Ambiguous, Answer
from tui_attend.people.rosters.id_history import IdHistory, Scope
from tui_attend.people.rosters.questions import Answers, Clash, IdentityQuestion
from tui_attend.people.rosters.reading import RosterFile
from tui_attend.people.rosters.rows import RosterRow
from tui_attend.people.same_name import name_key, plainly_one_name
from tui_attend.text import find_caseless, some_of

Pupil = list[RosterRow]
"""One pupil's rows, each with the one class that it puts them in."""


@dataclass(frozen=True)
class MergedExport:
    everyone: RosterFile
    """One entry for each pupil."""
    classes: dict[str, list[int]]
    """Each class's pupils in its own order, as indexes of those entries."""


def merge_classes(
    history: IdHistory, scope: Scope, listings: Mapping[str, RosterFile], answers: Answers
) -> MergedExport:
    """Merge the rows of each pupil. Raises Ambiguous or IdentityQuestion where the file does not tell who is who."""
    rows = [replace(e, classes=frozenset({name})) for name, listing in listings.items() for e in listing.entries]
    left_out = [entry for listing in listings.values() for entry in listing.other_refusals]
    roll_numbers, remarks = any(listing.roll_numbers for listing in listings.values()), []
    if roll_numbers and _shared_id(rows):
        numbered = {
            entry.place
            for each in listings.values()
            if each.roll_numbers
            for entry in (*each.entries, *each.other_refusals)
        }
        rows, left_out = (
            [replace(r, ids=r.ids[1:]) if r.place in numbered else r for r in part] for part in (rows, left_out)
        )
        roll_numbers, remarks = False, ["The file's numbers count only within a class, so they are not used as IDs."]
    if shared := _shared_id(rows):
        one, other = shared
        raise Ambiguous(
            f"ID {one.ids[0]} is both {one.name} ({one.place}) and {other.name} ({other.place}).",
            "id_column",
            [NO_COLUMN],
            "Correct the file. If its numbers only count within a class, import it with --id-column none.",
            [Answer("Its numbers are no IDs: go by the names", "id_column", NO_COLUMN)],
        )
    pupils = _Namesakes(history, scope, answers, _by_id(rows)).joined()
    refusals = {key: entry for entry in left_out for key in _keys(entry)}
    entries = [_as_one(pupil, refusals) for pupil in pupils]
    index = {row.place: number for number, pupil in enumerate(pupils) for row in pupil}
    return MergedExport(
        RosterFile(entries, remarks, roll_numbers, other_refusals=left_out),
        {name: list(dict.fromkeys(index[e.place] for e in listing.entries)) for name, listing in listings.items()},
    )


def _shared_id(rows: Sequence[RosterRow]) -> tuple[RosterRow, RosterRow] | None:
    """Find two rows that give one ID to different pupils. Two spellings in one class are two pupils."""
    first: dict[tuple[str, frozenset[str]], RosterRow] = {}
    for row in (row for row in rows if row.ids):
        anywhere, in_class = (first.setdefault((row.ids[0].casefold(), key), row) for key in (frozenset(), row.classes))
        if not plainly_one_name(anywhere.name, row.name):
            return anywhere, row
        if in_class.name != row.name and name_key(in_class.name) != name_key(row.name):
            return in_class, row
    return None


def _by_id(rows: Sequence[RosterRow]) -> list[Pupil]:
    """Group the rows by ID. One that lacks the best kind of ID goes by another, or without the zeros that it lost."""
    better: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        for other in (*row.ids[1:], *(id.lstrip("0") for id in row.ids[:1] if id.isdigit() and id[0] == "0")):
            better[other.casefold(), row.name].add(row.ids[0])
    pupils: dict[tuple[str, str], Pupil] = defaultdict(list)
    for row in rows:
        if row.ids and len(found := better.get((row.ids[0].casefold(), row.name), ())) == 1:
            row = replace(row, ids=(*found, *row.ids))
        pupils[(row.ids[0].casefold(), "") if row.ids else ("", row.place)].append(row)
    return list(pupils.values())


class _Namesakes:
    """Decides whether rows with one name and no ID are one pupil in several classes."""

    def __init__(self, history: IdHistory, scope: Scope, answers: Answers, pupils: list[Pupil]) -> None:
        self._answers, self._pupils = answers, pupils
        self._questions: list[Clash] = []
        self._known: dict[tuple[tuple[str, ...], str], set[str]] = defaultdict(set)
        self._by_name: dict[tuple[str, ...], list[Pupil]] = defaultdict(list)
        for person, classes in scope.classes_of.items():
            key = name_key(history.people[person].name)
            for class_name in classes:
                self._known[key, class_name].add(person)
        for pupil in pupils:
            self._by_name[name_key(pupil[0].name)].append(pupil)
        self._repeats_are_usual = 2 * sum(len(each) > 1 for each in self._by_name.values()) > len(self._by_name)
        self._row_is_pupil = any(not pupil[0].ids and len(pupil) > 1 for pupil in pupils)  # a Classes column

    def joined(self) -> list[Pupil]:
        pupils: list[Pupil] = []
        for namesakes in self._alike():
            is_open = len(namesakes) > 1 and not all(pupil[0].ids for pupil in namesakes)
            pupils += (
                [[row for each in namesakes for row in each]] if is_open and self._are_one(namesakes) else namesakes
            )
        if self._questions:
            raise IdentityQuestion(self._questions)
        return pupils

    def _alike(self) -> Iterator[list[Pupil]]:
        """Yield the namesakes whom no tutor group tells apart."""
        for namesakes in self._by_name.values():
            by_group = defaultdict(list)
            for pupil in namesakes:
                by_group[pupil[0].tutor_group.casefold()].append(pupil)
            yield from [namesakes] if "" in by_group else by_group.values()

    def _are_one(self, namesakes: list[Pupil]) -> bool:
        name, classes = namesakes[0][0].name, [{c for row in pupil for c in row.classes} for pupil in namesakes]
        uses = Counter(class_name for each in classes for class_name in each)
        if self._row_is_pupil or len(uses) == 1:
            return False
        if max(uses.values()) > 1 or sum(bool(pupil[0].ids) for pupil in namesakes) > 1:
            raise AttendError(
                f"Several pupils are called {name}, and it is not clear which is in {some_of(list(uses))}.",
                "Add an ID column and fill it in for them.",
            )
        known = [{person for c in each for person in self._known[name_key(name), c]} for each in classes]
        subject = f"{name} in {min(uses)}"
        if find_caseless(subject, self._answers.same) or find_caseless(subject, self._answers.new):
            return bool(find_caseless(subject, self._answers.same))
        if all(known):
            return len(set().union(*known)) == 1
        if not self._repeats_are_usual or len(set().union(*known)) > 1 or len({p[0].name for p in namesakes}) > 1:
            told = f"{name} is listed in {some_of(sorted(uses))}, with no ID to show whether it is one pupil"
            self._questions.append(Clash(subject, "", name, told))
        return True


def _keys(row: RosterRow) -> list[object]:
    """What a refusal on a row that was left out is found by."""
    return [id.casefold().lstrip("0") for id in row.ids] or [name_key(row.name)]


def _as_one(pupil: Pupil, refusals: Mapping[object, RosterRow]) -> RosterRow:
    """Merge a pupil's rows. A refusal on any of them holds."""
    best = max(pupil, key=lambda row: len(row.ids))
    left_out = (refusals[key] for key in _keys(best) if key in refusals)
    rows = [*pupil, *(row for row in left_out if plainly_one_name(row.name, best.name))]
    return replace(
        best,
        consent=min((row.consent for row in rows if row.consent), key=lambda claim: claim.given, default=None),
        tutor_group=next((row.tutor_group for row in pupil if row.tutor_group), ""),
        email=next((row.email for row in pupil if row.email), ""),
        classes=frozenset(class_name for row in pupil for class_name in row.classes),
    )
