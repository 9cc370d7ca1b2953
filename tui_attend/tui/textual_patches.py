"""Every use of Textual's private API. pyproject.toml pins the minor version, and each patch has a test."""

import codecs
import logging
from collections.abc import Iterable
from functools import partial

from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers import linux_driver
from textual.events import Key
from textual.worker import WorkerFailed

from tui_attend.errors import AttendError, explain

log = logging.getLogger(__name__)


class QuietCrashApp(App[None]):
    """Logs a crash and keeps it in `crash`. Textual would print every local variable, such as a camera's password."""

    crash: AttendError | None = None

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        log.error("The app failed", exc_info=cause)
        self.crash = explain(cause)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()


class PlainKeys(XTermParser):
    """Reads Esc and a key that arrive together, as on a slow link, as two keys.

    Textual reads them as Alt and that key. The Esc would be lost, and the keys after it would act on the wrong screen.
    """

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[Key]:
        # [ and O begin the codes of the arrows and the like, and Alt+Backspace deletes a word.
        if len(sequence) == 2 and sequence[0] == "\x1b" and sequence[1] not in "[O\x7f":
            yield Key("escape", sequence[0])
            sequence = sequence[1]
        yield from super()._sequence_to_key_events(sequence, alt)


def patch_terminal_input() -> None:
    """Use `PlainKeys`, and replace bytes that are not UTF-8. One from a Latin-1 terminal would end the app."""
    linux_driver.getincrementaldecoder = lambda name: partial(codecs.getincrementaldecoder(name), "replace")  # type: ignore[attr-defined]
    linux_driver.XTermParser = PlainKeys  # type: ignore[attr-defined]
