"""Changing rosters one person or one class at a time."""

from datetime import date

from tui_attend.errors import AttendError
from tui_attend.people.names import LONGEST_NAME, Student, checked_new_class_name, checked_student, tidy
from tui_attend.people.rosters.editor import CheckedRoster, RosterEditor, edit_rosters
from tui_attend.people.rosters.questions import Answers, IdentityQuestion
from tui_attend.people.rosters.rows import Teacher
from tui_attend.register.events import Status
from tui_attend.register.records import ClassRecord
from tui_attend.register.roll import State
from tui_attend.register.store import Register
from tui_attend.text import EMAIL_ADDRESS, find_caseless
from tui_attend.workspace import Workspace


def create_class(workspace: Workspace, class_name: str) -> str:
    with edit_rosters(workspace) as editor:
        name = editor.name_for(class_name)
        _refuse_existing(editor, name)
        editor.write(CheckedRoster(name, []))
    return name


def move_roster(workspace: Workspace, class_name: str, new_name: str) -> str:
    """The part of renaming a class that is in `rosters/` and the register."""
    with edit_rosters(workspace) as editor, editor.register.transaction():
        old, new = editor.rosters.class_named(class_name), checked_new_class_name(new_name)
        if new.casefold() != old.casefold():
            _refuse_existing(editor, editor.name_for(new))
        editor.register.rename_class(old, new)
        path = editor.rosters.files[old]
        path.rename(path.with_stem(new))
    return new


def set_teacher(workspace: Workspace, class_name: str, name: str | None, email: str | None) -> ClassRecord:
    """Say who teaches a class. None leaves a value as it is, and an empty text clears it."""
    if email and tidy(email) and not EMAIL_ADDRESS.fullmatch(tidy(email)):
        raise AttendError(f"“{email[:LONGEST_NAME]}” is not an e-mail address.", "Give one, such as lee@example.edu.")
    if name and len(name) > LONGEST_NAME:
        raise AttendError("The teacher's name is too long.", f"Use at most {LONGEST_NAME} characters.")
    with edit_rosters(workspace) as editor:
        class_name = editor.rosters.class_named(class_name)
        editor.rosters.students(class_name)  # a roster that cannot be read is put right first
        old = editor.history.classes[class_name]
        teacher = Teacher(old.teacher if name is None else tidy(name), old.email if email is None else tidy(email))
        editor.history.set_teacher(class_name, teacher)
    return editor.history.classes[class_name]


def add_person(
    workspace: Workspace,
    class_name: str,
    name: str = "",
    id: str = "",
    *,
    same_person: bool = False,
    new_person: bool = False,
) -> Student:
    """Add a student to a class. Without an ID they get a new one; someone who is known needs no name."""
    with edit_rosters(workspace) as editor:
        class_name, people = editor.rosters.class_named(class_name), editor.history.people
        members = editor.rosters.students(class_name)
        id = find_caseless(tidy(id), people) or tidy(id) or next(editor.history.unused_ids())
        student = checked_student(id, tidy(name) or (people[id].name if id in people else ""))
        for member in members:
            if member.id == id:
                raise AttendError(f"ID {id} is already in {class_name}, as {member.name}.", "Use another ID.")
        answers = Answers([id, student.name] if same_person else [], [student.name] if new_person else [])
        try:
            editor.write(editor.check(class_name, [*members, student], answers))
        except IdentityQuestion as question:
            if (known := question.clashes[0].known) == id:
                question.remedy = "If it is the same person, add --same-person. If not, give them an ID of their own."
            else:
                question.remedy = f"If it is the same person, add them by the ID {known}. "
                question.remedy += "If not, use `tui-attend roster add` with --new-person."
            raise
        _join_roll_calls(editor.register, class_name, student)
    return student


def rename_person(workspace: Workspace, id: str, name: str) -> Student:
    """Rename a student in every class. Past sessions keep the name that they had."""
    with edit_rosters(workspace) as editor:
        # Known also after leaving, or while their class's file is refused for this very name.
        student = checked_student(find_caseless(id, editor.history.people) or editor.rosters.person(id).id, name)
        editor.rename(student)
    return student


def remove_person(workspace: Workspace, class_name: str, id: str) -> Student:
    """Take a student off a class's roster. Their attendance and photos stay."""
    with edit_rosters(workspace) as editor:
        class_name = editor.rosters.class_named(class_name)
        members, person = editor.rosters.students(class_name), editor.rosters.person(id)
        if (staying := [member for member in members if member.id != person.id]) == members:
            raise AttendError(f"{person.id} is not in {class_name}.", "`tui-attend roster show CLASS` lists who is.")
        editor.write(CheckedRoster(class_name, staying))
    return person


def _join_roll_calls(register: Register, class_name: str, student: Student) -> None:
    """Add a new student to any of today's roll calls that still has unmarked students."""
    for session in register.sessions(class_name, date.today(), date.today()):
        roll = register.roll(session)
        if not session.source and roll.state is State.ENDED and roll.counts[Status.UNMARKED]:
            register.seat(session.number, {student.id: student.name})


def _refuse_existing(editor: RosterEditor, name: str) -> None:
    if name in editor.folder.files:
        raise AttendError(f"There is already a class called {name}.", "Choose another name.")
