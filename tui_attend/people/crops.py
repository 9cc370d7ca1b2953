"""The pictures of unsure matches, kept only while someone may need them. One may show any student of its class."""

import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tui_attend.people.directory import read_directory
from tui_attend.workspace import Workspace

CROP_DAYS = 7


def crop_path(workspace: Workspace, session: int, doubt: int) -> Path:
    return workspace.review_crops / f"{session}-{doubt}.jpg"


def crops_by_session(workspace: Workspace) -> dict[int, set[Path]]:
    crops = defaultdict(set)
    for crop in workspace.review_crops.glob("[0-9]*-*.jpg"):
        crops[int(crop.stem.partition("-")[0])].add(crop)
    return dict(crops)


def remove_crops_of(workspace: Workspace, people: Collection[str]) -> int:
    """Remove every crop that may show one of `people`, and return how many there were."""
    removed = 0
    with workspace.register() as register:
        for session, crops in crops_by_session(workspace).items():
            if not register.seats(session).keys().isdisjoint(people):
                removed += len(crops)
                for crop in crops:
                    crop.unlink(missing_ok=True)
    return removed


def remove_expired_crops(workspace: Workspace) -> None:
    for crop in workspace.review_crops.glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - crop.stat().st_mtime > CROP_DAYS * 86_400:
                crop.unlink()


def remove_spent_crops(workspace: Workspace) -> None:
    """Remove the crops that were decided, no longer matter, or may show someone who has since opted out."""
    if not (by_session := crops_by_session(workspace)):
        return
    directory = read_directory(workspace)
    with workspace.register() as register:
        for number, crops in by_session.items():
            if not any(map(directory.why_barred, register.seats(number))):
                doubts = register.roll(register.session(number)).doubts
                crops -= {crop_path(workspace, number, doubt.number) for doubt in doubts}
            for crop in crops:
                crop.unlink(missing_ok=True)
