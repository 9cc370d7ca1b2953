"""Thin commands: parse, call, print. Each imports what it needs when it runs, so that `status` loads no OpenCV."""

import gc
import logging
import sys

from tui_attend.errors import AttendError, explain
from tui_attend.native import configure_native_libraries
from tui_attend.text import printable
from tui_attend.vision.sources.address import without_secrets


def _hide_passwords_from_ps() -> None:
    """Blank out any address that holds a password in the command line that other users of the PC can see."""
    words = [word.removeprefix("--source=") for word in sys.argv[1:]]
    shown = ["***" if "://" in word and without_secrets(word) != word else word for word in words]
    for place, word in enumerate(words[:-1]):
        if word in ("mail_server", "alert_command"):  # these may hold a secret in any form
            shown[place + 1] = "***"
    if shown != words:
        from setproctitle import setproctitle

        setproctitle(printable(" ".join(["tui-attend", *shown])))


def main() -> None:
    _hide_passwords_from_ps()
    configure_native_libraries()
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    logging.getLogger().addHandler(logging.NullHandler())  # until a workspace's log is open
    from tui_attend.cli.root import cli

    try:
        cli(prog_name="tui-attend")
    except Exception as error:
        if not isinstance(error, AttendError):
            logging.exception("A command failed")
        print(f"Error: {printable(str(explain(error)))}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collector a last pass over everything
