"""Every use of Textual's private API. pyproject.toml pins the minor version, and each patch has a test."""

import codecs
import logging
import re
from collections.abc import Callable, Iterable
from functools import partial

from textual import _xterm_parser
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers import linux_driver
from textual.events import Key
from textual.keys import Keys
from textual.worker import WorkerFailed

from tui_attend.errors import AttendError, explain

log = logging.getLogger(__name__)

TERMINAL_ANSWER = re.compile(r"\x1b\[(\?\d+[\d;]*c|6;\d{1,3};\d{1,3}t)")
"""A terminal's features, or the size of its cells."""
_LONGEST_SEQUENCE = 128
"""Textual gives up at 32 characters, and xterm's features take more."""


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
    It would also read a `TERMINAL_ANSWER` as keys, so that goes to `answered`.
    """

    def __init__(self, answered: Callable[[str], object], debug: bool) -> None:
        super().__init__(debug)
        self._answered = answered

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[Key]:
        if TERMINAL_ANSWER.fullmatch(sequence):
            self._answered(sequence)
            yield Key(Keys.Ignore, sequence)
            return
        # [ and O begin the codes of the arrows and the like, and Alt+Backspace deletes a word.
        if len(sequence) == 2 and sequence[0] == "\x1b" and sequence[1] not in "[O\x7f":
            yield Key("escape", sequence[0])
            sequence = sequence[1]
        yield from super()._sequence_to_key_events(sequence, alt)


def patch_terminal_input(answered: Callable[[str], object]) -> None:
    """Use `PlainKeys`, and replace bytes that are not UTF-8. One from a Latin-1 terminal would end the app."""
    linux_driver.getincrementaldecoder = lambda name: partial(codecs.getincrementaldecoder(name), "replace")  # type: ignore[attr-defined]
    linux_driver.XTermParser = partial(PlainKeys, answered)  # type: ignore[attr-defined, assignment]
    _xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = _LONGEST_SEQUENCE


def write_to_terminal(app: App[None], sequence: str) -> None:
    """Send a sequence in its turn among Textual's own."""
    if app._driver:
        app._driver.write(sequence)
        app._driver.flush()
