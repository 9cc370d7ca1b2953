"""Whom the camera may not mark just now. An opt-out or an erasure does not wait for the next training."""

from contextlib import suppress
from dataclasses import replace

from tui_attend.errors import AttendError
from tui_attend.files import stamp
from tui_attend.people.directory import read_directory
from tui_attend.people.withdrawals import readable_withdrawals
from tui_attend.register.store import Register
from tui_attend.settings import Settings
from tui_attend.training.outcome import NO_PHOTOS
from tui_attend.workspace import Workspace


def privacy_state(workspace: Workspace, register: Register) -> object:
    """Cheap to read, and differs once a consent, an erasure or a setting has changed."""
    state: list[object] = [register.revision().consents]
    for path in (workspace.settings_file, workspace.privacy_log):
        with suppress(OSError):
            state.append(stamp(path.stat()))
    return state


class Exclusions:
    def __init__(self, workspace: Workspace, register: Register) -> None:
        self._workspace, self._register = workspace, register
        self._state: object = None
        # A roster that waits for the admin is the training's to report, through `untrained`.
        self._directory = replace(read_directory(workspace, Settings()), held_back=frozenset())
        self._withdrawn = set(readable_withdrawals(workspace))
        self._erased: set[str] = set()
        self._still_learnt: set[str] = set()
        """Erased, but in the gallery in use. A training that began before the erasure may yet deliver another such."""
        self.untrained: dict[str, str | None] = {}
        """Why the gallery in use lacks a person, if it does."""
        self.refresh()

    def refresh(self) -> bool:
        """Whether anything may have changed."""
        self._still_learnt -= {person for person in self._still_learnt if self.untrained.get(person)}
        state = privacy_state(self._workspace, self._register)
        if state == self._state:
            return False
        self._state, self._directory = state, replace(self._directory, consents=self._register.consents())
        with suppress(AttendError, OSError):  # a slip in the file leaves the last good setting in force
            self._directory = replace(self._directory, settings=self._workspace.settings())
        new = set(readable_withdrawals(self._workspace)) - self._withdrawn
        erased = {withdrawal.person for withdrawal in new if withdrawal.what == "face"}
        self._withdrawn |= new
        self._erased |= erased
        self._still_learnt |= erased
        return True

    def reason(self, person: str) -> str | None:
        return (
            self._directory.why_barred(person)
            or self.untrained.get(person)
            or (NO_PHOTOS if person in self._still_learnt else None)
        )

    def allow_crops(self, people: set[str]) -> bool:
        """An unsure face may be that of the very student who objected, or was just erased."""
        return not any(map(self._directory.why_barred, people)) and not people & self._erased
