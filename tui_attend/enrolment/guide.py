"""An enrolment from start to end. The command and the app both go through here."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tui_attend.enrolment import feed
from tui_attend.enrolment.folder_enroller import FolderEnroller
from tui_attend.enrolment.progress import Captured, Step
from tui_attend.enrolment.video_enroller import VideoEnroller
from tui_attend.errors import AttendError
from tui_attend.files import locked
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student, folder_name
from tui_attend.people.photos import add_photo
from tui_attend.rooms import resolve_camera
from tui_attend.session import client
from tui_attend.training.trainer import Trainer
from tui_attend.vision.sources.address import Address
from tui_attend.workspace import Workspace

IDLE_TIMEOUT = 45.0
"""Seconds for which a camera may give no new photo."""
MOST_SLOTS = 30


def enrol(
    workspace: Workspace,
    person: str,
    source: str | None,
    *,
    show: Callable[[Step], None],
    stop: threading.Event,
    preview_size: tuple[int, int],
    paced: bool,
    enough: Callable[[], bool] = lambda: False,
    room: str | None = None,
) -> Captured:
    """Block until every slot is filled, the source ends or `stop` is set. No photo reaches the disk before `save`.

    Without a `source` it is the room's camera, also while a session holds that. Stopping gives no photos;
    ending early, once `enough` says so, gives those taken so far.
    """
    student, settings = read_directory(workspace).require_matchable(person), workspace.settings()
    trainer, wanted = Trainer(workspace, settings.engine), min(settings.poses_needed, MOST_SLOTS)
    room, address = _camera(workspace, room, source)
    enroller: FolderEnroller | VideoEnroller
    if address and address.kind == "photos":
        enroller = FolderEnroller(trainer.engine, Path(address.target), wanted, preview_size)
        for path in enroller.files:
            if not stop.is_set():
                show(enroller.see(path))
    else:
        enroller = VideoEnroller(trainer.engine, wanted, preview_size)
        frames = (
            feed.own_frames(workspace, address, stop, paced=paced)
            if address
            else feed.session_frames(workspace, room, stop)
        )
        with closing(frames):
            for frame in frames:
                show(enroller.see(frame))
                gave_up = enroller.idle > IDLE_TIMEOUT and (not address or address.live)
                if all(enroller.collector.shots) or gave_up or enough():
                    break
    # Before a camera, the admin sees whose photos are taken, and others may well pass by.
    if address and not address.live and not stop.is_set() and not enroller.shows_one_person():
        raise AttendError(
            f"{address.target} seems to show several people, so nothing was saved.",
            f"Use photos or a video of {student.name} alone. "
            f"Photos that are surely theirs can be copied into {workspace.faces / folder_name(student.id)}.",
        )
    shots = enroller.finish()
    step = replace(enroller.step(), prompt="Comparing with everyone who is enrolled", current=None)
    captured = Captured(
        (), False, passed_over=tuple(enroller.passed_over) if isinstance(enroller, FolderEnroller) else ()
    )
    if not shots or stop.is_set():
        return captured

    def report_progress(done: int, total: int) -> None:
        if stop.is_set():
            raise CancelledError
        show(replace(step, hint=f"Studying photos that are new: {done / total:.0%}"))

    show(step)
    try:
        samples, descriptions = [shot.sample for shot in shots], [shot.description for shot in shots]
        found = trainer.resemblance(settings, student.id, samples, descriptions, report_progress)
    except CancelledError:
        return captured
    captured = Captured(
        tuple(shot.jpeg for shot in shots), len(shots) >= wanted, found.other, found.unlike_own, captured.passed_over
    )
    prompt = "Done" if captured.complete else "Not enough different poses"
    warning = doubt(workspace, student, captured) or step.warning
    show(replace(step, prompt=prompt, warning=warning, complete=captured.complete))
    return captured


def doubt(workspace: Workspace, student: Student, captured: Captured) -> str:
    """Why these photos may not be this student's. Empty if there is no such sign."""
    reasons = []
    if other := captured.enrolled_as:
        known = read_directory(workspace).current.get(other)
        reasons.append(f"This face is already enrolled as {other}{f' {known.name}' if known else ''}.")
    if captured.differs_from_own:
        reasons.append(f"This does not look like the earlier photos of {student.name}.")
    return " ".join(reasons)


def save(workspace: Workspace, person: str, captured: Captured) -> list[Path]:
    """Add the photos to the person's folder. Earlier ones stay."""
    with locked(workspace.faces_lock, timeout=600, shared=True):  # an erasure comes wholly before or after
        student = read_directory(workspace).require_matchable(person)
        return [add_photo(workspace, student.id, jpeg, ".jpg") for jpeg in captured.photos]


def _camera(workspace: Workspace, room: str | None, source: str | None) -> tuple[str, Address | None]:
    """Return the room and the address to open. The address is None if that room's session holds the camera."""
    room, typed = resolve_camera(workspace, room, source)
    if (live := client.status(workspace, room)) and source is None:
        return room, None
    address = Address.parse(typed)
    return room, None if live and address.live and address.label == live.source else address
