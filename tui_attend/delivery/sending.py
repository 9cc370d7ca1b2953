"""Queueing what has fallen due, and sending what is queued. `serve`, the commands and the app all come here."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from tui_attend.delivery import sheets
from tui_attend.delivery.alerts import Alert, Alerter, AlertKind
from tui_attend.delivery.changes import begin_watching, stop_watching, take_changes
from tui_attend.delivery.hook import run_hook
from tui_attend.delivery.smtp import MessageRefused, connect
from tui_attend.errors import AttendError
from tui_attend.failures import Job, set_failures
from tui_attend.outbox import Audience, Outbox, Queued, open_outbox
from tui_attend.settings import Settings
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace

SERVER_RETRY, MESSAGE_RETRY = 300.0, 3600.0
"""Seconds before `serve` tries again a server or hook that failed, and a message that was refused."""
_OFF = AttendError("Delivery is not set up.", "Set `mail_server` and `mail_from`, or `alert_command`.")


@dataclass
class Delivered:
    sent: Counter[Audience] = field(default_factory=Counter)
    failures: list[AttendError] = field(default_factory=list)
    next_due: float = float("inf")

    def __str__(self) -> str:
        nouns = {"teacher": "sheet", "office": "day", "admin": "alert", "hook": "alert"}
        whom = {"teacher": "teachers", "office": "the office", "admin": "the admin", "hook": "the alert command"}
        parts = [f"{pluralise(count, nouns[to])} to {whom[to]}" for to, count in self.sent.items()]
        return f"Sent {', '.join(parts)}." if parts else "Nothing was sent." if self.failures else "Nothing is due."


def follow_settings(workspace: Workspace, now: float) -> None:
    """Note that delivery was switched on or off. Lessons of the days on which it was off are never sent."""
    settings = workspace.settings()
    if settings.delivery_is_on or workspace.outbox_file.exists():
        with open_outbox(workspace) as outbox, outbox.transaction(), workspace.register() as register:
            if settings.delivery_is_on:
                begin_watching(outbox, register, date.fromtimestamp(now))
            else:
                stop_watching(outbox)
    used = {Job.MAIL: settings.mail_is_on, Job.HOOK: settings.alert_command, Job.CAMERA_CHECK: settings.alerts_are_on}
    for job in (job for job in used if not used[job]):
        set_failures(workspace, job, [])


def forget_room(workspace: Workspace, room: str) -> None:
    """Take the camera of a room that was renamed or removed off the to-do list, as no check ever will."""
    with open_outbox(workspace) as outbox, outbox.transaction():
        Alerter(workspace, outbox, time.time()).clear_camera(room)


def send_now(workspace: Workspace) -> Delivered:
    """Send all that is due, without the pauses that `serve` makes."""
    if not workspace.settings().delivery_is_on:
        raise _OFF
    return deliver(workspace, time.time(), at_once=True)


def deliver(
    workspace: Workspace, now: float, *, at_once: bool = False, cameras: Mapping[str, AttendError | None] | None = None
) -> Delivered:
    """Queue and send. `cameras` has the results of any checks that were just made, by room."""
    follow_settings(workspace, now)
    settings, result = workspace.settings(), Delivered()
    if not settings.delivery_is_on:
        return result
    with open_outbox(workspace) as outbox:
        with outbox.transaction():
            _queue(workspace, outbox, settings, now, cameras or {})
        sender = _Sender(workspace, outbox, settings, now, at_once, result)
        if settings.alert_command:
            sender.run_hooks()
        if settings.mail_is_on:
            sender.send_mail()
        result.next_due = min((each.due for each in outbox.queued() if each.due > now), default=result.next_due)
    return result


def send_test(workspace: Workspace, address: str = "") -> list[str]:
    """Send a test to an address or else to the admin, and through the hook. Return a line for each."""
    settings, lines = workspace.settings(), []
    alert = Alert(AlertKind.TEST, "This is a test", "Messages from tui-attend reach you.")
    if settings.mail_server or settings.mail_from or address:
        with connect(settings) as connection:
            connection.send(to := address or settings.admin_email or settings.mail_from, alert.as_mail(workspace))
        lines.append(f"The mail server took a test message for {to}.")
    if settings.alert_command and not address:
        run_hook(workspace, settings.alert_command, alert.as_json(workspace, time.time()))
        lines.append("The alert command took a test alert.")
    if not lines:
        raise _OFF
    return lines


def _queue(
    workspace: Workspace, outbox: Outbox, settings: Settings, now: float, cameras: Mapping[str, AttendError | None]
) -> None:
    with workspace.register() as register:
        rolls = [register.roll(session) for session in take_changes(outbox, register, date.fromtimestamp(now))]
        if settings.mail_is_on:
            sheets.queue_sheets(workspace, outbox, register, rolls, now)
    if settings.mail_is_on and settings.office_email:
        sheets.queue_days(workspace, outbox, {roll.session.day for roll in rolls}, now)
    alerter = Alerter(workspace, outbox, now)
    alerter.check_lessons(rolls)
    alerter.cameras_checked(cameras)
    alerter.check_machine()


@dataclass
class _Sender:
    workspace: Workspace
    outbox: Outbox
    settings: Settings
    now: float
    at_once: bool
    result: Delivered

    def run_hooks(self) -> None:
        for queued in filter(self._is_due, self._waiting(hooks=True)):
            try:
                run_hook(self.workspace, self.settings.alert_command, self.outbox.content(queued.topic))
            except AttendError as error:
                self._postpone(self._waiting(hooks=True), SERVER_RETRY, error)
                break
            self._note_sent(queued)
        self._post_failures(Job.HOOK, self._waiting(hooks=True))

    def send_mail(self) -> None:
        with self.workspace.register() as register:
            teachers = {record.identity: record.email for record in register.class_records().values()}
        staff = {Audience.OFFICE: self.settings.office_email, Audience.ADMIN: self.settings.admin_email}
        due = {}
        for queued in self._waiting(hooks=False):
            if not (address := staff.get(queued.audience) or teachers.get(queued.class_identity)):
                with self.outbox.transaction():
                    self.outbox.withdraw(queued.topic)
            elif self._is_due(queued):
                due[queued] = address
        try:
            if due:
                self._send(due)
        except AttendError as error:
            self._postpone(list(due), SERVER_RETRY, error)
        self._post_failures(Job.MAIL, self._waiting(hooks=False))

    def _send(self, due: dict[Queued, str]) -> None:
        """Send each message to its address, and take it out of `due`."""
        with connect(self.settings) as connection:
            for queued, address in list(due.items()):
                try:
                    connection.send(address, self.outbox.content(queued.topic))
                    self._note_sent(queued)
                except MessageRefused as error:
                    setting = f"`{queued.audience}_email`" if not queued.class_identity else "the teacher's address"
                    self._postpone([queued], MESSAGE_RETRY, AttendError(error.cause, f"Check {setting}."))
                del due[queued]

    def _waiting(self, *, hooks: bool) -> list[Queued]:
        return [queued for queued in self.outbox.queued() if (queued.audience is Audience.HOOK) == hooks]

    def _is_due(self, queued: Queued) -> bool:
        """One that is further off than any pause was put off by a clock that was ahead."""
        return self.at_once or not self.now < queued.due <= self.now + MESSAGE_RETRY

    def _note_sent(self, queued: Queued) -> None:
        with self.outbox.transaction():
            self.outbox.note_sent(queued.topic)
        self.result.sent[queued.audience] += 1

    def _postpone(self, messages: list[Queued], seconds: float, error: AttendError) -> None:
        with self.outbox.transaction():
            for queued in messages:
                self.outbox.postpone(queued.topic, self.now + seconds, error)

    def _post_failures(self, job: Job, waiting: list[Queued]) -> None:
        counts = Counter(queued.failure for queued in waiting if queued.failure)
        errors = [
            AttendError(f"{cause} {pluralise(count, 'message waits', 'messages wait')}.", remedy)
            for (cause, remedy), count in counts.items()
        ]
        self.result.failures += errors
        set_failures(self.workspace, job, errors)
