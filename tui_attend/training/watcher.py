"""Noticing changes to `faces/` and `rosters/`.

Events are only hints of where to look. Some changes raise none, such as replacing `faces/`, so a timer backs them.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from tui_attend.people.folders import INDEX
from tui_attend.workspace import Workspace

QUIET, LONGEST_WAIT = 0.2, 1.0
"""Seconds: a copy is given a moment to finish, but a long one does not hold up the first photos."""
RESCAN = 60.0
RESCAN_WITHOUT_EVENTS = 2.0

# Reading a photo raises events too, and retraining on those would never end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent),
]

log = logging.getLogger(__name__)


class Watcher(events.FileSystemEventHandler):
    """Calls `changed` on its own thread, with the names of the face folders that were touched, and whether
    others may have changed unnoticed.

    The first call comes as soon as the watch is set, so that nothing falls between a caller's own scan and the watch.
    """

    def __init__(self, workspace: Workspace, changed: Callable[[set[str], bool], None]) -> None:
        self._workspace, self._changed = workspace, changed
        self._touched: set[str] = set()
        self._guard = threading.Lock()
        self._hinted, self._stopping, self._events_lost = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._observer: BaseObserver | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._hinted.set()
        self._thread.join()

    def poke(self) -> None:
        """Ask for a call, for a change that is not in the watched folders."""
        self._hinted.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in (Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path):
            if path.name.startswith(".") or (path.name == INDEX and event.event_type != "deleted"):
                continue
            if path.is_relative_to(self._workspace.faces):
                with self._guard:
                    self._touched.update(path.relative_to(self._workspace.faces).parts[:1])
            self._hinted.set()

    def on_events_lost(self, event: events.EventsLostEvent) -> None:
        self._events_lost.set()
        self._hinted.set()

    def _run(self) -> None:
        watched, due = None, 0.0
        while not self._stopping.is_set():
            if (roots := self._roots()) != watched or (self._observer and not self._emitters_alive()):
                watched, due = roots, 0.0
                self._observe()
            if self._hinted.is_set() or time.monotonic() >= due:
                self._wait_for_quiet()
                with self._guard:
                    touched, self._touched = self._touched, set()
                if rescan := time.monotonic() >= due or self._events_lost.is_set():
                    self._events_lost.clear()
                if not self._stopping.is_set():
                    self._changed(touched, rescan)
                if rescan:
                    due = time.monotonic() + (RESCAN if self._observer else RESCAN_WITHOUT_EVENTS)
            self._hinted.wait(0.5)
        self._unobserve()

    def _wait_for_quiet(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while self._hinted.is_set() and time.monotonic() < deadline:
            self._hinted.clear()
            self._stopping.wait(QUIET)

    def _roots(self) -> list[int | None]:
        folders = (self._workspace.faces, self._workspace.rosters)
        try:
            return [folder.stat().st_ino for folder in folders]
        except OSError:
            return [None]

    def _emitters_alive(self) -> bool:
        # A folder that is deleted and made again may get its old inode back, but its emitter has stopped.
        return self._observer is not None and all(emitter.is_alive() for emitter in self._observer.emitters)

    def _observe(self) -> None:
        self._unobserve()
        self._observer = Observer()
        try:
            self._observer.start()
            # Without the slash, a folder that is a link is not followed.
            self._observer.schedule(self, f"{self._workspace.faces}/", recursive=True, event_filter=_CHANGES)
            self._observer.schedule(self, f"{self._workspace.rosters}/", event_filter=_CHANGES)
        except OSError as error:  # a missing folder, or the system's limit on watches
            log.warning("Scanning on a timer, as the folders cannot be watched: %s", error)
            self._unobserve()

    def _unobserve(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None
