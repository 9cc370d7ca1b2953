"""A hidden sheet that holds what a workbook said when it was written, so that any copy shows what was changed."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field

from tui_attend.register.events import Session
from tui_attend.reports.owners import Owner

TITLE = "tui-attend"
NO_MARK = "-"
_FORMAT = "baseline 1"


@dataclass(frozen=True)
class Place:
    """Where in the workbook a session is."""

    session: int
    starts: int
    """Tells this session from the one with its number in another workspace."""
    heading: str
    """The title of its sheet in a daily workbook, and of its column in a term's."""

    @classmethod
    def of(cls, session: Session, heading: str) -> "Place":
        return cls(session.number, int(session.starts), heading)


@dataclass
class Baseline:
    edition: int
    """The number of the register's newest event at the time."""
    is_term: bool
    places: list[Place] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    """Each person's status cell as it was written, for each of the places."""
    notes: dict[tuple[int, str], str] = field(default_factory=dict)
    """By session and person."""
    # A workbook of format 1 has none of the following.
    title: str = ""
    owner: Owner | None = None
    details: dict[tuple[int, str], tuple[str, str]] = field(default_factory=dict)
    """A daily sheet's Arrived and How decided, by session and person. They show when a row has come apart."""

    def marks_of(self, person: str) -> list[str]:
        """A person's status cells, with "" where they were not on the roll."""
        return ["" if mark == NO_MARK else mark for mark in self.marks.get(person, ())]

    def marks_at(self, place: int) -> dict[str, str]:
        """The status cells of one place, by person. A term's grid also has rows for those not on the roll."""
        cells = ((person, marks[place]) for person, marks in self.marks.items())
        return {person: mark.replace(NO_MARK, "") for person, mark in cells if self.is_term or mark != NO_MARK}

    def rate_of(self, person: str) -> str:
        """A person's Rate cell in a term's grid, as a percentage. In format 1, an unconfirmed absence counted."""
        marks = self.marks.get(person, [])
        attended = marks.count("P") + marks.count("L")
        counted = attended + marks.count("A") + (0 if self.owner else marks.count("A?"))
        return f"{100 * attended / counted:.1f}" if counted else ""

    def rows(self) -> Iterator[Sequence[str]]:
        yield _FORMAT, str(self.edition), "term" if self.is_term else "day"
        yield "title", self.title
        if self.owner:
            yield "owner", *astuple(self.owner)
        yield from (("details", str(session), person, *texts) for (session, person), texts in self.details.items())
        yield from (("place", str(place.session), str(place.starts), place.heading) for place in self.places)
        yield from (("marks", person, self.names[person], " ".join(marks)) for person, marks in self.marks.items())
        yield from (("note", str(session), person, note) for (session, person), note in self.notes.items())

    @classmethod
    def parse(cls, rows: Sequence[Sequence[str]]) -> "Baseline | None":
        """None if these rows are something else."""
        if not rows or len(rows[0]) != 3 or rows[0][0] != _FORMAT:
            return None
        baseline = cls(int(rows[0][1]), rows[0][2] == "term")
        for row in rows[1:]:
            match row:
                case ["title", title]:
                    baseline.title = title
                case ["owner", identity, machine, root, inode]:
                    baseline.owner = Owner(identity, machine, root, inode)
                case ["details", session, person, arrived, how]:
                    baseline.details[int(session), person] = arrived, how
                case ["place", session, starts, heading]:
                    baseline.places.append(Place(int(session), int(starts), heading))
                case ["marks", person, name, marks]:
                    baseline.names[person], baseline.marks[person] = name, marks.split()
                case ["note", session, person, note]:
                    baseline.notes[int(session), person] = note
        return baseline
