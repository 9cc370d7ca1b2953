"""One session from start to workbook. `session run`, `session start` and the app all go through here."""

import base64
import os
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path

import cv2

from tui_attend.errors import AttendError, explain
from tui_attend.people.crops import remove_spent_crops
from tui_attend.progress import Progress
from tui_attend.register.events import Kind, Session
from tui_attend.reports.publishing import Postponed, day_name, write_day
from tui_attend.session import channel, lifecycle
from tui_attend.session.camera_memory import CameraMemory
from tui_attend.session.exclusions import privacy_state
from tui_attend.session.loop import CaptureLoop
from tui_attend.session.photo_recogniser import PhotoRecogniser
from tui_attend.session.plan import PAUSED, Plan, RunnerStatus
from tui_attend.session.recorder import Recorder
from tui_attend.training.background import BackgroundTraining
from tui_attend.training.outcome import Training
from tui_attend.training.trainer import Trainer
from tui_attend.vision.engine import Engine
from tui_attend.vision.preview import Preview
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import Source
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.opening import open_source
from tui_attend.workspace import Workspace

TICK = 0.25
WORKBOOK_EVERY = 2.0
"""Seconds, times the number of sessions that are running: twelve rooms spend no more on workbooks than one."""


class Runner:
    def __init__(
        self,
        workspace: Workspace,
        plan: Plan,
        *,
        clock: Callable[[], float] = time.time,
        open_source: Callable[..., AbstractContextManager[Source]] = open_source,
        remark: Callable[[str], None] = lambda _: None,
        engine: Engine | None = None,
    ) -> None:
        """`engine` is one that is loaded already. It is used if it is the one in the settings."""
        self._workspace, self._plan, self._clock, self._open_source = workspace, plan, clock, open_source
        self._address, self._remark = Address.parse(plan.source), remark
        self._settings, self._reports = workspace.settings(), workspace.reports / plan.class_name
        self._live = RunnerStatus(
            plan.class_name, self._address.label, self._settings.engine, os.getpid(), room=plan.room
        )
        self._engine = engine if engine and engine.name == self._settings.engine else None
        self._stop, self._ending = threading.Event(), Kind.ENDED
        self._leaving = threading.Event()
        self._unsaved: str | None = None
        self._loop: CaptureLoop | None = None
        self._recorder: Recorder | None = None
        self._retraining: BackgroundTraining | None = None
        self._workbook_failure: str | None = None
        self._outcome: Future[Path] = Future()
        self.postponed: str | None = None
        """Why the workbook could not be written at the end. It is written later."""

    def stop(self, *, interrupted: bool = False) -> None:
        """An interrupted session, as at a shutdown, makes nobody absent and can be resumed."""
        if interrupted and not self._stop.is_set():
            self._ending = Kind.INTERRUPTED
        if interrupted:
            self._leaving.set()
        self._stop.set()

    def run(self, progress: Progress, began: Callable[[Session, Training], None]) -> Path:
        """Return the workbook's path."""
        socket = self._workspace.session_socket(self._plan.room)
        with lifecycle.claim(self._workspace, self._plan), channel.serving(socket, self._answer):
            try:
                self._outcome.set_result(self._take_attendance(progress, began))
            except BaseException as error:
                self._outcome.set_exception(error)
        return self._outcome.result()

    def _take_attendance(self, progress: Progress, began: Callable[[Session, Training], None]) -> Path:
        workspace, plan, address = self._workspace, self._plan, self._address
        trainer = Trainer(workspace, self._settings.engine)
        training = trainer.train(
            self._settings, plan.class_name, progress=self._unless_stopped(progress), hurry=address.live
        )
        students = training.rosters.students(plan.class_name)
        assert training.gallery is not None
        engine = self._engine or trainer.engine
        recogniser = (PhotoRecogniser if address.kind == "photos" else Recogniser)(engine, training.gallery)

        camera = CameraMemory(workspace, address)
        health = HealthMonitor(camera.view(), photos=address.kind == "photos")

        with ExitStack() as stack:
            opening = self._open_source(
                address, paced=plan.paced, patient=plan.opens is not None, backlog=True, rotation=camera.rotation()
            )
            source = stack.enter_context(opening)
            dated = not address.live and plan.opens is None
            origin = plan.starts if dated and plan.starts is not None else self._clock()
            session = lifecycle.begin(workspace, plan, students, self._settings, address, origin)
            loop = self._loop = CaptureLoop(source, recogniser, health)
            retraining = self._retraining = BackgroundTraining(
                workspace, loop.use, class_name=plan.class_name, engine_name=self._settings.engine
            )
            worker = stack.enter_context(ThreadPoolExecutor(1, "capture"))
            stack.callback(self.stop, interrupted=True)  # only matters if something below fails
            capturing = worker.submit(self._capture, loop, session, training, origin)
            retraining.start()
            stack.callback(retraining.stop)
            self._live = replace(self._live, session=session.number, elapsed=origin - session.starts)
            began(session, training)
            self._supervise(capturing, session, source, retraining)
        if not workspace.session_lock.exists():
            raise AttendError(f"{workspace.root} was moved or deleted.", "Resume the session where it is now.")
        with suppress(AttendError, OSError):
            remove_spent_crops(workspace)
        with suppress(AttendError, sqlite3.OperationalError), workspace.register() as register:
            camera.learn(health, register.roll(session))
        try:
            workbook = write_day(workspace, session.class_name, session.day)
        except Postponed as error:
            workbook, self.postponed = self._reports / day_name(session.day), str(error)
        capturing.result()
        return workbook

    def _capture(self, loop: CaptureLoop, session: Session, training: Training, origin: float) -> None:
        starts, minutes = origin if self._plan.starts is None else self._plan.starts, self._plan.minutes
        until = float("inf") if minutes is None else starts + 60 * minutes - origin
        with self._workspace.register() as register:
            recorder = self._recorder = Recorder(self._workspace, register, session, origin)
            try:
                recorder.trained(training, 0)
                loop.run(recorder, self._stop, until)
            except BaseException:
                self._ending = Kind.INTERRUPTED
                raise
            finally:
                recorder.end(self._ending, min(loop.at, until))
            # On a full disk the marks are only here, so stay until there is room, unless the PC is shutting down.
            while not recorder.saved:
                if not self._unsaved:
                    self._unsaved = f"The camera has stopped, and the session ends once it is saved. {recorder.failure}"
                    self._remark(self._unsaved)
                if self._leaving.wait(1):
                    raise AttendError(f"The session ended early. {recorder.failure}")
                recorder.flush(loop.at)
            self._unsaved = None

    def _supervise(
        self, capturing: Future[None], session: Session, source: Source, retraining: BackgroundTraining
    ) -> None:
        """Keep the frame rate and the workbook current until the worker is done."""
        counts: deque[tuple[float, int]] = deque([(time.monotonic(), source.frames)], maxlen=9)
        written, due = None, time.monotonic() + (0 if self._plan.paced else 5 * WORKBOOK_EVERY)
        with self._workspace.register() as register:
            privacy = privacy_state(self._workspace, register)
            while self._loop and not wait([capturing], TICK).done:
                if not self._workspace.session_lock.exists():  # the workspace was moved or deleted
                    self.stop(interrupted=True)
                    return
                now = time.monotonic()
                counts.append((now, source.frames))
                self._live = replace(self._live, frame_rate=(source.frames - counts[0][1]) / (now - counts[0][0]))
                if (changed := privacy_state(self._workspace, register)) != privacy:
                    privacy = changed
                    retraining.poke()
                if now >= due and (revision := register.newest_event(session.number)) != written:
                    written = revision if self._write_workbook(session) else None
                    due = time.monotonic() + WORKBOOK_EVERY * max(len(register.heartbeats()), 1)

    def _write_workbook(self, session: Session) -> bool:
        try:
            write_day(self._workspace, session.class_name, session.day)
            self._workbook_failure = None
        except Exception as error:  # no workbook is worth ending a session for
            self._workbook_failure = str(explain(error))
        return self._workbook_failure is None

    def _unless_stopped(self, progress: Progress) -> Progress:
        def report(done: int, total: int) -> None:
            if self._stop.is_set():
                raise AttendError("The session was stopped before it began.")
            self._live = replace(self._live, training=f"{done / total:.0%} done")
            progress(done, total)

        return report

    def _status(self) -> RunnerStatus:
        """Gathered when asked for, so that it is right even while a shared folder holds up the workbook's thread."""
        live, loop, recorder, retraining = self._live, self._loop, self._recorder, self._retraining
        if not (loop and retraining):
            return live
        fault = trouble.reason if (trouble := loop.trouble) and trouble.reason != PAUSED else None
        return replace(
            live,
            elapsed=live.elapsed + loop.at + loop.behind,
            behind=loop.behind,
            trouble=PAUSED if loop.paused else fault,
            training=retraining.status,
            failure=(recorder and recorder.failure) or retraining.failure or self._workbook_failure,
        )

    def _answer(self, request: channel.Payload) -> channel.Payload:
        loop = self._loop
        if request["do"] == "stop":
            self.stop(interrupted=request["interrupted"])
            while not wait([self._outcome], TICK).done:
                if unsaved := self._unsaved:
                    raise AttendError(unsaved)
            return {"workbook": str(self._outcome.result()), "postponed": self.postponed}
        if loop and request["do"] == "pause":
            loop.pause(bool(request["paused"]))
        reply: channel.Payload = {"live": asdict(self._status())}
        if loop and request["do"] in ("preview", "picture"):
            loop.watch()
            if (image := loop.image) is not None and request["do"] == "preview":
                reply["preview"] = Preview.of(image, loop.in_view, tuple(request["size"])).to_message()
            elif image is not None:
                reply["jpeg"] = base64.b64encode(cv2.imencode(".jpg", image)[1].tobytes()).decode()
        return reply
