"""A school year of random changes. Every photo, consent and mark is tagged with the pupil whom it is truly of."""

import random
import sqlite3
from contextlib import suppress
from datetime import date

import pytest

from tui_attend.actions.rosters import import_roster
from tui_attend.backup.writing import make_backup
from tui_attend.classes import archive_class, rename_class, sync_classes, unarchive_class
from tui_attend.errors import AttendError
from tui_attend.people.consent import record_consent
from tui_attend.people.directory import read_directory
from tui_attend.people.photos import add_photo
from tui_attend.people.rosters.editing import remove_person, rename_person
from tui_attend.people.rosters.importing import preview_import
from tui_attend.people.rosters.questions import Answers, IdentityQuestion
from tui_attend.privacy.erasure import forget
from tui_attend.register.events import Event, Kind
from tui_attend.restore.restoring import restore

# Each pupil's name, a respelling of it, and a new name that only the admin can vouch for.
PUPILS = {
    "rahul": ("Rahul Kumar", "Rahul K Kumar", "Rahul Mehta"),
    "ravi": ("Ravi Kumar", "Ravi Kumaar", "Ravi Joshi"),
    "rani": ("Rani Kumar", "Rani Kumár", "Rani Das"),
    "maria": ("Maria Rossi", "Maria Rosi", "Maria Conti"),
    "mario": ("Mario Rossi", "Mario Luca Rossi", "Mario Gallo"),
    "ann": ("Ann Smith", "Anne Smith", "Ann Stone"),
}
WHO = {name: pupil for pupil, names in PUPILS.items() for name in names}
CLASSES = ("6a", "6b", "art")


class Year:
    """The admin answers every question truly, or gives up. The office's files are as careless as can be."""

    def __init__(self, workspace, seed):
        self.workspace, self.chance = workspace, random.Random(seed)
        self.names = {pupil: names[:2] for pupil, names in PUPILS.items()}
        self.refused, self.erased, self.backups, self.clock = set(), set(), [], 1.7e9

    def step(self):
        steps = [self.bring_a_list] * 4 + [self.enrol] * 3 + [self.hold_a_lesson, self.opt_out, self.consent]
        steps += [self.rename, self.remove, self.archive, self.unarchive, self.rename_class, self.erase]
        step = self.chance.choice([*steps, self.back_up, self.restore])
        self.directory = read_directory(self.workspace)
        with suppress(AttendError, IndexError):  # refused, or there is nothing to do it to
            step()
        sync_classes(self.workspace)
        return step.__name__

    def somebody(self):
        student = self.chance.choice(list(self.directory.current.values()))
        return student, WHO[student.name]

    def ids_of(self, pupil):
        return [id for id, student in read_directory(self.workspace).everyone.items() if WHO[student.name] == pupil]

    def bring_a_list(self):
        chance, name = self.chance, self.chance.choice(CLASSES)
        pupils = chance.sample(sorted(PUPILS), chance.randint(2, 5))
        heading, ids = chance.choice(
            [
                ("ID", [101 + sorted(PUPILS).index(pupil) for pupil in pupils]),
                ("ID", chance.sample(range(101, 108), len(pupils))),
                ("Roll No", range(1, 9)),
                ("ID", [""] * 9),
            ]
        )
        said = {p: "No" if p in self.refused and chance.random() < 0.3 else "" for p in pupils}
        rows = [f"{id},{chance.choice(self.names[p])},{said[p]},{p}" for id, p in zip(ids, pupils, strict=False)]
        by_hand = chance.random() < 0.25
        path = (self.workspace.rosters if by_hand else self.workspace.root) / f"{name}.csv"
        path.write_text("\n".join([f"{heading},Name,Consent,Consent reference", *rows]))
        answers = Answers([], [])
        for _ in range(0 if by_hand else 9):
            try:
                import_roster(self.workspace, preview_import(self.workspace, path, name, answers=answers))
                return
            except IdentityQuestion as question:
                clash = question.clashes[0]
                if clash.subject in (*answers.same, *answers.new) or chance.random() < 0.2:
                    return
                owner = WHO[read_directory(self.workspace).everyone[clash.known].name]
                (answers.same if owner == WHO[clash.name] else answers.new).append(clash.subject)

    def enrol(self):
        student, pupil = self.somebody()
        add_photo(self.workspace, student.id, f"{pupil} {self.tick()}".encode(), ".jpg")

    def hold_a_lesson(self):
        name, students = self.chance.choice(list(self.directory.rosters.classes.items()))
        with self.workspace.register() as register:
            session = register.begin(name, {s.id: s.name for s in students}, starts=self.tick(), late_after=0)
            register.append(session.number, Event(Kind.ENDED, self.clock))

    def opt_out(self):
        pupil = self.somebody()[1]
        record_consent(self.workspace, self.ids_of(pupil), given=False, reference=pupil)
        self.refused.add(pupil)

    def consent(self):
        student, pupil = self.somebody()
        record_consent(self.workspace, [student.id], given=True, day=date.today(), reference=pupil)
        self.refused.discard(pupil)

    def rename(self):
        pupil = self.somebody()[1]
        for person in self.ids_of(pupil):
            rename_person(self.workspace, person, PUPILS[pupil][2])
        self.names[pupil] = PUPILS[pupil][2:]

    def remove(self):
        remove_person(self.workspace, self.chance.choice(CLASSES), self.somebody()[0].id)

    def archive(self):
        archive_class(self.workspace, self.chance.choice(CLASSES))

    def unarchive(self):
        unarchive_class(self.workspace, self.chance.choice(sorted(self.workspace.archive.glob("*"))).stem)

    def rename_class(self):
        rename_class(self.workspace, *self.chance.sample(CLASSES, 2))

    def erase(self):
        student = self.somebody()[0]
        photos = {photo.read_text() for photo in self.directory.photos(student.id)}
        forget(self.workspace, [student])
        self.erased |= photos

    def back_up(self):
        self.backups.append(make_backup(self.workspace).path)

    def restore(self):
        restore(self.workspace, self.chance.choice(self.backups))

    def tick(self):
        self.clock += 3600
        return self.clock

    def check(self):
        directory = read_directory(self.workspace)
        with sqlite3.connect(self.workspace.register_file) as database:
            seats = database.execute("SELECT person, name FROM seats").fetchall()
            consents = database.execute("SELECT person, reference FROM consents").fetchall()
        database.close()
        owner = {id: WHO[student.name] for id, student in directory.everyone.items()}
        assert all(WHO[name] == owner[person] for person, name in seats), "a history changed owner"
        assert all(owner[person] == pupil for person, pupil in consents if pupil in PUPILS), "a consent changed owner"
        for person, pupil in owner.items():
            photos = {photo.read_text() for photo in directory.photos(person)}
            assert {photo.split()[0] for photo in photos} <= {pupil}, "a face changed owner"
            assert not photos & self.erased, "an erased photo came back"
            assert not (pupil in self.refused and directory.may_match(person)), "someone who refused may be matched"


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30))])
def test_nothing_changes_owner_and_no_refusal_is_lost(workspace, seed):
    year, steps = Year(workspace, seed), []
    for _ in range(60):
        steps.append(year.step())
        print(steps[-1], {id: student.name for id, student in read_directory(workspace).everyone.items()})
        year.check()
    assert read_directory(workspace).everyone
