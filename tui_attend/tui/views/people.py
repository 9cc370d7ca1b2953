"""Classes and their people."""

from collections.abc import Callable
from functools import partial

from tui_attend import classes
from tui_attend.people.names import Student
from tui_attend.people.rosters import editing
from tui_attend.text import pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows import privacy, rosters, school
from tui_attend.tui.flows.consent import ask_consent
from tui_attend.tui.flows.enrolling import enrol_often_missed, enrol_people, needs_enrolling
from tui_attend.tui.flows.leave import add_leave, browse_leave
from tui_attend.tui.flows.photo_import import import_from, import_photos
from tui_attend.tui.screens.photo_browser import Photos
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import BOLD, KEY, WARNING, styled
from tui_attend.tui.views.people_lists import PeopleLists


def _in_classes(view: "PeopleView") -> bool:
    return view.class_list.has_focus


def _person(view: "PeopleView") -> bool:
    return view.people.has_focus and view.people.current is not None


def _active_class(view: "PeopleView") -> bool:
    return bool(view.class_name) and view.class_name not in view.archived


class PeopleView(PeopleLists):
    NAME = "People"
    HELP = (
        "Poses counts a person's usable photos. An ID is one person in every class, with one set of photos. "
        "Files saved into rosters/ and faces/ show here by themselves."
    )

    def __init__(self) -> None:
        super().__init__()
        self.undoable: list[tuple[str, Callable[[], object]]] = []

    @command(
        "enter right", "open", "Go to this class's people", lambda self: self.class_list.has_focus and self.people.rows
    )
    async def to_people(self) -> None:
        self.screen.set_focus(self.people)

    @command(
        "escape left", "", "Go back to the classes", lambda self: self.people.has_focus and not self.people.clearable
    )
    async def to_classes(self) -> None:
        self.screen.set_focus(self.class_list)

    @command("i", "import", "Import a roster from a file", featured=_in_classes)
    async def import_roster(self) -> None:
        if name := await rosters.import_roster(self.app, self.class_name if _active_class(self) else ""):
            await self.go_to(name)

    @command("S", "", "Import every class from the school's export")
    async def import_school(self) -> None:
        await school.import_school(self.app)

    @command("Y", "", "Start a new year: final reports, archive, new classes")
    async def new_year(self) -> None:
        await school.new_year(self.app)

    @command("t", "", "Say who teaches this class", lambda s: s.class_name in s.app.state.rosters.classes, on_row=True)
    async def teacher(self) -> None:
        await school.ask_teacher(self.app, self.class_name)

    @command("n", "new class", "Create a class, and type its people", featured=_in_classes)
    async def new_class(self) -> None:
        if name := await rosters.type_class(self.app):
            await self.go_to(name)

    @command("f", "enrol", "Enrol this person's face", _person, on_row=True)
    async def enrol(self) -> None:
        self.people.select((await enrol_people(self.app, self._student, self.people.rows)).id)

    @command("f", "enrol", "Enrol everyone in this class who needs it", lambda s: _in_classes(s) and s.people.rows)
    async def enrol_class(self) -> None:
        if not (first := next((each for each in self.people.rows if needs_enrolling(self.app, each)), None)):
            self.app.say("Nobody here needs enrolling. For more poses, choose the person and press ", ("f", KEY), ".")
            return
        await self.to_people()
        self.people.select(first.id)
        await self.enrol()

    @command("F", "", "List those whom the camera often misses, to enrol them", lambda self: self.often_missed)
    async def enrol_missed(self) -> None:
        await enrol_often_missed(self.app, list(self.often_missed.values()))

    @command("I", "photos", "Import a folder or zip of photos", lambda s: s.app.state.rosters.people, _in_classes)
    async def import_photos(self) -> None:
        await import_photos(self.app)

    @command("P", "", "Move the photos that lie loose in faces/ to their people", lambda self: self.loose)
    async def file_loose_photos(self) -> None:
        await import_from(self.app, None)

    def _listed(self) -> Listed | None:
        if not _person(self):
            return None
        person, app = self._student, self.app
        return Listed([person.id], photos=lambda: app.ask(Photos(person, partial(enrol_people, app, person, []))))

    student = student_command(_listed)

    @command("a", "add", "Add people to a class", lambda self: self.app.state.rosters.classes, on_row=True)
    async def add(self) -> None:
        name = await self._which_class("Add people to", list(self.app.state.rosters.classes))
        if name and (last := await rosters.type_people(self.app, name)):
            await self.go_to(name, last)

    @command("e", "edit", "Change this person's name", _person, on_row=True)
    async def edit(self) -> None:
        person = self._student
        rename = partial(editing.rename_person, self.app.workspace, person.id)
        if await self.app.ask(Form(f"Edit {person.id}", [Field("Name", person.name)], rename)):
            await self._done(f"Renamed {person.name}.", partial(rename, person.name))

    @command("d", "remove", "Take this person out of a class", _person, on_row=True)
    async def take_out(self) -> None:
        person, workspace = self._student, self.app.workspace
        if not (name := await self._which_class(f"Take {person.name} out of", self.classes_of(person))):
            return
        question = Confirm(f"Take {person.name} out of {name}?", "Their attendance and photos stay.", yes="Remove")
        if await self.app.ask(question):
            await self.app.do(editing.remove_person, workspace, name, person.id)
            await self._done(
                f"Removed {person.name}.", partial(editing.add_person, workspace, name, person.name, person.id)
            )

    @command("c", "consent", "Record consent or an opt-out", _person, on_row=True)
    async def consent(self) -> None:
        await ask_consent(self.app, self._student)

    @command("l", "", "Excuse this person for days to come", _person, on_row=True)
    async def leave(self) -> None:
        await add_leave(self.app, self._student.name, [self._student])

    @command(
        "l", "", "Excuse everyone listed for days to come", lambda s: _in_classes(s) and s.people.rows, on_row=True
    )
    async def class_leave(self) -> None:
        await add_leave(self.app, pluralise(len(self.people.rows), "student"), self.people.rows)

    @command("L", "", "List planned leave, and take some back")
    async def list_leave(self) -> None:
        await browse_leave(self.app)

    @command("m", "more classes", "Put this person in another class too", _person, on_row=True)
    async def join(self) -> None:
        person, workspace = self._student, self.app.workspace
        others = [Option(name, name) for name in self.app.state.rosters.classes if name not in self.classes_of(person)]
        if not others:
            self.app.say(f"{person.name} is in every class. ", ("n", KEY), " creates another.")
        elif name := await self.app.ask(Choose(f"Add {person.name} to", others)):
            await self.app.do(editing.add_person, workspace, name, person.name, person.id)
            await self._done(
                f"Added {person.name} to {name}.", partial(editing.remove_person, workspace, name, person.id)
            )

    @command("o", "export", "Export all that is held about this person", _person, on_row=True)
    async def export(self) -> None:
        await privacy.export_person(self.app, self._student)

    @command("X", "forget", "Erase this person's face data for good", _person, on_row=True)
    async def forget(self) -> None:
        await privacy.forget_people(self.app, [self._student])

    @command("r", "rename", "Rename this class", lambda self: self.class_name, _in_classes, on_row=True)
    async def rename_class(self) -> None:
        old, rename = self.class_name, partial(classes.rename_class, self.app.workspace)
        about = "Its sessions, reports and lessons follow."
        if new := await self.app.ask(Form(f"Rename {old}", [Field("Name", old)], partial(rename, old), about=about)):
            await self._done(f"Renamed {old}.", partial(rename, new, old))
            await self.go_to(new)

    @command("x", "archive", "Archive this class", _active_class, _in_classes, on_row=True)
    async def archive(self) -> None:
        name, workspace = self.class_name, self.app.workspace
        effect = "It leaves the timetable and gets no more sessions. Its attendance and reports stay."
        if await self.app.ask(Confirm(f"Archive {name}?", effect, yes="Archive")):
            await self.app.do(classes.archive_class, workspace, name)
            await self._done(f"Archived {name}.", partial(classes.unarchive_class, workspace, name))

    @command("x", "bring back", "Take this class out of the archive", lambda s: s.class_name in s.archived, on_row=True)
    async def unarchive(self) -> None:
        await self.go_to(await self.app.do(classes.unarchive_class, self.app.workspace, self.class_name))

    @command("p", "problems", "List the photos, folders and rosters that were passed over", lambda self: self.problems)
    async def list_problems(self) -> None:
        lines = [styled((problem.where, BOLD), ": ", (problem.reason, WARNING)) for problem in self.problems[:500]]
        await self.app.ask(Message(f"Passed over: {len(self.problems)}", *lines, classes="wide"))

    @command("z", "undo", "Undo the last change made here", lambda self: self.undoable, on_row=True)
    async def undo(self) -> None:
        told, undo = self.undoable.pop()
        await self.app.do(undo)
        self.app.say(f"Undid: {told}")

    @property
    def _student(self) -> Student:
        assert self.people.current
        return self.people.current

    async def _which_class(self, title: str, names: list[str]) -> str | None:
        """Asks only when the list on screen does not say."""
        if self.class_name in names or len(names) == 1:
            return self.class_name if self.class_name in names else names[0]
        return await self.app.ask(Choose(title, [Option(name, name) for name in names]))

    async def _done(self, told: str, undo: Callable[[], object]) -> None:
        self.undoable.append((told, undo))
        await self.app.reread()
        self.app.say(f"{told} ", ("z", KEY), " undoes.")
