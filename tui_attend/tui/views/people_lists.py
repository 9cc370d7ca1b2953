"""The two lists of the People view."""

from collections import Counter
from functools import partial

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.people.consent import describe_consent
from tui_attend.people.folders import Problem, loose_files
from tui_attend.people.names import Student
from tui_attend.reports.attendance import Tally, attendance_so_far, class_attendance
from tui_attend.reports.often_missed import OftenMissed, often_missed
from tui_attend.text import pluralise
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, PLAIN, WARNING, Piece, joined, key_hint, paragraphs, styled
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

EVERYONE = ""


class PeopleLists(View):
    def __init__(self) -> None:
        super().__init__()
        self.class_list = Table[str](
            [
                Column("", self._class_cell, 10, 40),
                Column("", self._size_cell, 4, 4, right=True, hug=lambda name: self._size_cell(name)[0]),
            ],
            key=str,
            words=str,
            title="Classes",
            id="classes",
        )
        self.people = Table[Student](
            [
                Column("ID", lambda person: (person.id, DIM), 9, 24, hug=lambda person: person.id),
                Column("Name", lambda person: person.name, 22, 40, hug=lambda person: person.name),
                Column("Poses", self._poses_cell, 5, right=True),
                Column("Consent", self._consent_cell, 7),
                Column("Rate", self._rate_cell, 4, right=True),
                Column("Problem", lambda person: (self._problem(person), WARNING), 14, 80, optional=True),
            ],
            key=lambda person: person.id,
            words=lambda person: f"{person.id} {person.name} {self._problem(person)}",
            title="Everyone",
        )
        self.class_list.moved = self._class_chosen
        self.people.moved, self.people.needs_action = self._person_chosen, self._flag
        self.problems: list[Problem] = []
        self._faults: list[Problem] = []
        """The problems apart from photos left out as misfiled, of which a healthy class may have a few."""
        self.loose = 0
        """How many files lie in `faces/` itself."""
        self.often_missed: dict[str, OftenMissed] = {}
        self._counting_misses = Loader[list[OftenMissed]](self, self._show_misses)
        self._unusable: dict[str | None, int] = {}
        self._tallies: dict[str, Tally] = {}
        self._tallying = Loader[dict[str, Tally]](self, self._show_tallies)
        self._about = TextLine()

    @property
    def class_name(self) -> str:
        return self.class_list.current or EVERYONE

    @property
    def archived(self) -> list[str]:
        return self.app.state.archived

    def compose(self) -> ComposeResult:
        yield Horizontal(self.class_list, self.people)
        yield self._about

    def show(self) -> None:
        state = self.app.state
        self._faults, misfiled = (state.training.problems, state.training.misfiled) if state.training else ([], ())
        self.problems = [*self._faults, *misfiled]
        self.loose = len(loose_files(self.problems))
        self._counting_misses.want(self._marks, partial(often_missed, self.app.workspace))
        self._unusable = Counter(problem.person for problem in self.problems)
        self.class_list.set_rows([EVERYONE, *sorted({*state.rosters.classes, *state.rosters.broken}), *self.archived])
        self._show_class()

    def detail(self) -> Text:
        if (person := self.people.current) and self.people.has_focus:
            consent = describe_consent(self.app.state.consents.get(person.id))
            return joined((self._problem(person), WARNING), str(self._tallies.get(person.id, "")), (consent, DIM))
        if self.loose:
            some = pluralise(self.loose, "file lies", "files lie")
            return styled((f"{some} loose in faces/. ", WARNING)) + key_hint("P", "moves photos to their people.")
        if self._faults:
            some = pluralise(len(self._faults), "file or folder was", "files or folders were")
            return styled((f"{some} passed over. ", WARNING)) + key_hint("p", "lists them.")
        if self.often_missed:
            some = pluralise(len(self.often_missed), "student")
            return styled((f"The camera often misses {some}. ", WARNING)) + key_hint("F", "lists them, to enrol.")
        return Text()

    def on_descendant_focus(self) -> None:
        self._describe()

    def classes_of(self, person: Student) -> list[str]:
        return [name for name, members in self.app.state.rosters.classes.items() if person in members]

    async def go_to(self, class_name: str, person: Student | None = None) -> None:
        self.class_list.select(class_name)
        self._show_class()
        if person:
            self.people.select(person.id)
        self.screen.set_focus(self.people if self.people.rows else self.class_list)

    def _class_chosen(self) -> None:
        self._tallies = {}
        self._show_class()
        self.people.select(self.people.rows[0].id if self.people.rows else None)
        self._person_chosen()

    def _person_chosen(self) -> None:
        self.app.home.forget_message()
        self._describe()

    def _show_class(self) -> None:
        state, name, workspace = self.app.state, self.class_name, self.app.workspace
        self.people.name_panel(name or "Everyone")
        members = state.rosters.classes.get(name, []) if name else list(state.rosters.people.values())
        self.people.set_rows(members, self._what_next())
        self._describe()

        def tally() -> dict[str, Tally]:
            if not name:
                return attendance_so_far(workspace)
            return {student.id: student.tally for student in class_attendance(workspace, name).students}

        self._tallying.want((name, self._marks), tally)

    @property
    def _marks(self) -> object:
        """Changes when the marks do. A running session changes them all the time, so figures wait until it ends."""
        return [room.live.session for room in self.app.rooms if room.live] or self.app.state.revision

    def _show_misses(self, missed: list[OftenMissed]) -> None:
        self.often_missed = {each.student.id: each for each in missed}
        self.people.refresh()
        self._describe()
        self.app.home.show_keys()

    def _show_tallies(self, tallies: dict[str, Tally]) -> None:
        self._tallies = tallies
        self.people.refresh()

    def _describe(self) -> None:
        if (person := self.people.current) and self.people.has_focus:
            known = self.app.state.records.get(person.id)  # a restore may just have taken them away
            group, email = (known.tutor_group, known.email) if known else ("", "")
            classes = ", ".join(self.classes_of(person))
            self._about.set(joined((person.name, BOLD), person.id, group, classes, (email, DIM)))
        else:
            flagged = sum(bool(self._flag(each)) for each in self.people.rows)
            attention = pluralise(flagged, "needs attention", "need attention") if flagged else ""
            record = self.app.state.class_records.get(self.class_name)
            teacher = (record.teacher, record.email) if record else ()
            self._about.set(
                joined(pluralise(len(self.people.rows), "person", "people"), (attention, WARNING), *teacher)
            )

    def _what_next(self) -> Text:
        name = self.class_name
        if error := self.app.state.rosters.broken.get(name):
            return paragraphs((error.cause, BAD), "", error.remedy)
        if name in self.archived:
            return paragraphs("This class is archived.", "", key_hint("x", "brings it back"))
        typing = key_hint("a", "adds people by name") if name else key_hint("n", "creates a class, to type its names")
        return paragraphs(
            "Nobody yet.", "", key_hint("i", "imports a roster"), typing, key_hint("S", "imports every class")
        )

    def _problem(self, person: Student) -> str:
        unusable = pluralise(number, "unusable photo") if (number := self._unusable.get(person.id)) else ""
        return ", ".join(filter(None, (self._flag(person), unusable)))

    def _flag(self, person: Student) -> str:
        """What needs attention. Few poses do only if the camera often misses the person."""
        training = self.app.state.training
        has_few = training and training.poses.get(person.id, 0) < training.poses_needed
        return self.app.state.flag(person.id) or ("often missed" if has_few and person.id in self.often_missed else "")

    def _class_cell(self, name: str) -> Piece:
        style = BAD if name in self.app.state.rosters.broken else DIM if name in self.archived else PLAIN
        return name or "Everyone", style

    def _size_cell(self, name: str) -> tuple[str, Style]:
        rosters = self.app.state.rosters
        if name in rosters.broken:
            return "!", BAD
        return "old" if name in self.archived else str(len(rosters.classes[name] if name else rosters.people)), DIM

    def _poses_cell(self, person: Student) -> Piece:
        training = self.app.state.training
        if not training or person.id not in training.poses:
            return "…", DIM
        if person.id in training.barred:  # their photos are not looked at, and 0 would say that none are held
            return "-", DIM
        poses = training.poses[person.id]
        return (
            f"{poses}/{training.poses_needed}",
            GOOD if poses >= training.poses_needed else PLAIN if poses else WARNING,
        )

    def _consent_cell(self, person: Student) -> Piece:
        consent = self.app.state.consents.get(person.id)
        return ("none", DIM) if consent is None else ("yes", GOOD) if consent.given else ("opt-out", BAD)

    def _rate_cell(self, person: Student) -> Piece:
        tally = self._tallies.get(person.id)
        if not tally or tally.rate is None:
            return "-", DIM
        return f"{tally.rate:.0%}", BAD if tally.is_below(self.app.state.settings.low_attendance_percent) else PLAIN
