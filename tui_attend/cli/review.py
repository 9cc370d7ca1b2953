"""Commands for the review queue."""

import click

from tui_attend.actions import corrections
from tui_attend.actions.lookups import pending_match, review_queue
from tui_attend.cli import output
from tui_attend.cli.common import in_workspace, json_option, publish
from tui_attend.errors import AttendError
from tui_attend.text import format_time
from tui_attend.workspace import Workspace


@click.group()
def review() -> None:
    """Decide the matches that the camera was unsure of."""


@review.command("list")
@json_option
@in_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the matches that wait, with their candidates and crops."""
    queue = review_queue(workspace)
    if as_json:
        output.print_json(
            [
                {
                    "match": waiting.doubt.number,
                    "class": waiting.roll.session.class_name,
                    "session": waiting.roll.session.number,
                    "seconds": round(waiting.doubt.seen - waiting.roll.session.starts, 3),
                    "candidates": [{"id": person, "score": score} for person, score in waiting.doubt.candidates],
                    "picture": waiting.doubt.picture,
                    "crop": waiting.crop and str(waiting.crop),
                }
                for waiting in queue
            ]
        )
        return
    rows = []
    for waiting in queue:
        session, doubt, names = waiting.roll.session, waiting.doubt, waiting.roll.names
        candidates = ", ".join(f"{person} {names[person]} ({score:.2f})" for person, score in doubt.candidates)
        seen, who = f"{session.day} {format_time(doubt.seen)}", "Looks like a picture: " * doubt.picture + candidates
        rows.append((doubt.number, session.class_name, seen, who, waiting.crop or "none kept"))
    output.print_table(("Match", "Class", "Seen", "Candidates", "Crop"), rows)


@review.command()
@click.argument("number", type=int, metavar="MATCH")
@click.argument("person", metavar="[ID]", required=False)
@click.option("--keep", is_flag=True, help="Add the crop to the student's face folder.")
@in_workspace
def accept(workspace: Workspace, number: int, person: str | None, keep: bool) -> None:
    """Mark the candidate, or the student ID, at the time they were seen."""
    waiting = pending_match(workspace, number)
    if person is None and len(waiting.doubt.candidates) > 1:
        raise AttendError("That match has several candidates.", "Name one by ID.")
    corrections.accept_match(workspace, waiting, person or waiting.doubt.candidates[0][0], keep_crop=keep)
    publish(workspace, waiting.roll.session)


@review.command()
@click.argument("number", type=int, metavar="MATCH")
@in_workspace
def dismiss(workspace: Workspace, number: int) -> None:
    """Say that the face is none of the class's students."""
    waiting = pending_match(workspace, number)
    corrections.dismiss_match(workspace, waiting)
    publish(workspace, waiting.roll.session)
