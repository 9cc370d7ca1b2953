"""Commands for people's photos, training, and naming the faces in a photo."""

import sys
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tui_attend.cli import output
from tui_attend.cli.coach import Coach
from tui_attend.cli.common import in_workspace, json_option, room_option, yes_option
from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.files import write_atomically
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import HOW_TO_FILE_LOOSE, loose_files
from tui_attend.people.names import Student
from tui_attend.people.photos import UNDO_DAYS, photos_of, restore_photo, trash_photo
from tui_attend.register.records import PersonRecord
from tui_attend.text import pluralise, printable
from tui_attend.training.outcome import Training
from tui_attend.workspace import Workspace

if TYPE_CHECKING:
    from tui_attend.training.trainer import Trainer


def _trainer(workspace: Workspace) -> "Trainer":
    from tui_attend.training.trainer import Trainer

    return Trainer(workspace, workspace.settings().engine)


def run_training(workspace: Workspace, class_name: str | None = None) -> Training:
    name = class_name and read_directory(workspace).rosters.class_named(class_name)
    with output.progress("Training") as progress:
        return _trainer(workspace).train(workspace.settings(), name, progress=progress)


def _loose_advice(training: Training) -> list[str]:
    loose = len(loose_files(training.problems))
    return [f"{pluralise(loose, 'file lies', 'files lie')} loose in faces/. {HOW_TO_FILE_LOOSE}"] if loose else []


def print_people(
    training: Training, students: Iterable[Student], records: Mapping[str, PersonRecord] | None = None
) -> None:
    """Print a table, with the tutor groups and addresses if `records` has any."""
    poses = {person: f"{count}/{training.poses_needed}" for person, count in training.poses.items()}
    poses |= dict.fromkeys(training.barred, "-")  # whose photos are not looked at
    more = {id: (record.tutor_group, record.email) for id, record in (records or {}).items()}
    more = more if any(map(any, more.values())) else {}
    rows = ((s.id, s.name, *more.get(s.id, ()), poses[s.id], training.flag(s.id)) for s in students)
    output.print_table(("ID", "Name", *(("Tutor group", "E-mail") if more else ()), "Poses", "Needs attention"), rows)


@click.command()
@json_option
@in_workspace
def people(workspace: Workspace, as_json: bool) -> None:
    """List everyone, with their poses and any problem."""
    training = run_training(workspace)
    everyone, records = training.rosters.people.values(), read_directory(workspace).records
    details = {s.id: {"tutor_group": records[s.id].tutor_group, "email": records[s.id].email} for s in everyone}
    if as_json:
        rows = (
            {"id": s.id, "name": s.name, "poses": training.poses[s.id], "flag": training.flag(s.id)} for s in everyone
        )
        output.print_json([row | more for row, more in zip(rows, details.values(), strict=True)])
    else:
        print_people(training, everyone, records)
    output.remark(*_loose_advice(training))


@click.command()
@click.argument("person", metavar="ID")
@click.option("--source", metavar="SOURCE", help="A camera, a video file or a folder of photos. Default: the camera.")
@room_option
@click.option(
    "--photos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder of photos of this person.",
)
@click.option("--yes", is_flag=True, help="Save the photos even if they do not look like this person's earlier ones.")
@in_workspace
def enroll(
    workspace: Workspace, person: str, source: str | None, room: str | None, photos: Path | None, yes: bool
) -> None:
    """Add poses to a person's face folder.

    With a camera it asks for each pose and takes the photos by itself, also while a session runs.
    """
    from tui_attend.enrolment import guide

    if source and photos:
        raise click.UsageError("Give --source or --photos, not both.")
    student, source = read_directory(workspace).rosters.person(person), str(photos.absolute()) if photos else source
    with Coach() as coach:
        captured = guide.enrol(
            workspace,
            student.id,
            source,
            show=coach.show,
            stop=threading.Event(),
            preview_size=(1, 1),
            paced=False,
            room=room,
        )
    for problem in captured.passed_over:
        output.remark(f"Passed over {problem.where}: {problem.reason}")
    if not captured.photos:
        raise AttendError("There was no usable photo.", coach.advice or "Use pictures in which one face is clear.")
    if guide.doubt(workspace, student, captured) and not yes:
        if sys.stdin.isatty():
            click.confirm(f"Save these photos as {printable(student.name)}?", abort=True, err=True)
        elif captured.differs_from_own:
            raise AttendError("Nothing was saved.", f"If this is {student.name}, enrol again with --yes.")
    output.echo(f"Added {pluralise(len(guide.save(workspace, student.id, captured)), 'photo')}.")
    print_people(run_training(workspace), [student])
    if not captured.complete and not (source and Path(source).expanduser().is_dir()):
        raise AttendError(
            f"The enrolment is not complete: only {pluralise(len(captured.photos), 'pose')} differed enough to save.",
            f"Enrol again, turning the head slowly to each side, up and down. {coach.advice}",
        )


@click.group("photos")
def photo_commands() -> None:
    """Import everyone's photos, or list, delete and restore a person's."""


@photo_commands.command("import")
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and change nothing.")
@click.option("--deleted", is_flag=True, help="Also bring back photos that were deleted, and retry unusable ones.")
@click.option("--erased", multiple=True, metavar="ID", help="Also import this person, although they were erased.")
@yes_option
@in_workspace
def import_photos(
    workspace: Workspace, path: Path | None, dry_run: bool, deleted: bool, erased: tuple[str, ...], yes: bool
) -> None:
    """Import a folder or zip of photos, and train on them.

    Files or folders are named by ID, name or e-mail address, or are listed in an index file beside them.
    With no PATH, the photos that lie loose in faces/ are moved to their people.
    """
    from tui_attend.actions import photos

    with output.progress("Reading") as progress:
        plan = photos.plan_import(workspace, path, progress, deleted=deleted, erased=erased)
    if dry_run or (plan.changes_photos and sys.stdin.isatty() and not yes):
        output.echo(*plan.lines())
        if dry_run:
            output.echo("Nothing was changed.")
            return
        click.confirm("Go ahead?", default=True, abort=True, err=True)
    elif plan.changes_photos:
        output.remark(*plan.summary())
    with output.progress("Importing") as progress:
        done = photos.import_photos(workspace, plan, progress)
    output.echo(*done.lines())


@photo_commands.command("list")
@click.argument("person", metavar="ID")
@json_option
@in_workspace
def list_photos(workspace: Workspace, person: str, as_json: bool) -> None:
    """List a person's photos, and why any is passed over."""
    student = read_directory(workspace).rosters.person(person)
    training = run_training(workspace)
    reasons = {workspace.root / each.where: each.reason for each in (*training.problems, *training.misfiled)}
    rows = [(str(p.relative_to(workspace.root)), reasons.get(p)) for p in photos_of(workspace, student.id)]
    output.print_rows({"photo": "Photo", "problem": "Passed over"}, rows, as_json)


@photo_commands.command("delete")
@click.argument("person", metavar="ID")
@click.argument("names", nargs=-1, required=True, metavar="PHOTO...")
@in_workspace
def delete_photos(workspace: Workspace, person: str, names: tuple[str, ...]) -> None:
    """Delete photos, named by file name or by path."""
    student = read_directory(workspace).rosters.person(person)
    photos, chosen = photos_of(workspace, student.id), []
    for name in names:
        fitting = [photo for photo in photos if f"/{photo}".endswith(f"/{Path(name)}")]
        if len(fitting) != 1:
            raise AttendError(
                f"{student.id} has {pluralise(len(fitting), 'photo')} called {name}. Nothing was deleted.",
                f"Name it as `tui-attend photos list {student.id}` does.",
            )
        chosen += fitting
    for photo in dict.fromkeys(chosen):
        trash_photo(workspace, student.id, photo)
        output.echo(f"Deleted {photo.relative_to(workspace.root)}.")
    output.echo(f"For {UNDO_DAYS} days, `tui-attend photos restore {student.id}` puts them back one by one.")
    print_people(run_training(workspace), [student])


@photo_commands.command("restore")
@click.argument("person", metavar="ID")
@in_workspace
def restore(workspace: Workspace, person: str) -> None:
    """Put back the photo that was deleted last."""
    student = read_directory(workspace).rosters.person(person)
    output.echo(f"Restored {restore_photo(workspace, student.id).relative_to(workspace.root)}.")
    print_people(run_training(workspace), [student])


@click.command()
@in_workspace
def train(workspace: Workspace) -> None:
    """Bring the index and the recogniser up to date with faces/.

    Only new and changed photos are studied. The app and a running session do this by themselves.
    """
    training = run_training(workspace)
    for problem in training.problems:
        output.echo(f"Passed over {problem.where}: {problem.reason}")
    for photo in training.misfiled:
        output.echo(f"Left out {photo.where}: {photo.reason}")
    output.echo(*training.flags(), *_loose_advice(training))
    if few := sum(0 < poses < training.poses_needed for poses in training.poses.values()):
        output.echo(
            f"{pluralise(few, 'person has', 'people have')} fewer than {training.poses_needed} poses. "
            "That needs no action, unless `tui-attend doctor` says that they are often missed."
        )
    enrolled = pluralise(sum(map(bool, training.poses.values())), "person", "people")
    output.echo(
        f"Trained on {pluralise(sum(training.poses.values()), 'photo')} of {enrolled}; "
        f"{training.studied} new or changed."
    )


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--class", "class_name", required=True, metavar="NAME", help="Only this class's students are named.")
@click.option(
    "--draw",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a copy of each photo into DIR, with boxes and names on it.",
)
@json_option
@in_workspace
def identify(workspace: Workspace, images: tuple[str, ...], class_name: str, draw: Path | None, as_json: bool) -> None:
    """Name the faces in photos. Marks nobody."""
    import cv2

    from tui_attend.vision import stills
    from tui_attend.vision.image_files import read_photo

    training, engine = run_training(workspace, class_name), _trainer(workspace).engine
    assert training.gallery is not None
    names = {student.id: student.name for student in training.rosters.students(class_name)}
    results: list[dict[str, object]] = []
    rows, unreadable = [], 0
    for number, image in enumerate(images, 1):
        try:
            pixels = read_photo(Path(image))
        except UnusablePhoto as error:
            output.remark(f"{image}: {error}")
            results.append({"image": image, "faces": [], "error": error.cause})
            unreadable += 1
            continue
        faces = stills.identify(engine, training.gallery, pixels)
        found = [{"box": [round(n) for n in f.box], "id": f.person, "score": round(float(f.score), 4)} for f in faces]
        results.append({"image": image, "faces": found})
        for face in faces:
            box = "{:.0f},{:.0f} {:.0f}x{:.0f}".format(*face.box)
            rows.append(
                (image, box, face.person or "", names.get(face.person or "", "not recognised"), f"{face.score:.2f}")
            )
        rows += [] if faces else [(image, "", "", "no face", "")]
        if draw:
            draw.mkdir(parents=True, exist_ok=True)
            copy = draw / f"{Path(image).stem}.named-{number}.jpg"
            write_atomically(copy, cv2.imencode(".jpg", stills.draw_names(pixels, faces, names))[1].tobytes())
            output.remark(f"Wrote {copy}")
    if as_json:
        output.print_json(results)
    else:
        output.print_table(("Photo", "Face", "ID", "Name", "Score"), rows)
    if unreadable:
        raise AttendError(
            f"{pluralise(unreadable, 'photo')} could not be read.", "Check each path and file named above."
        )
