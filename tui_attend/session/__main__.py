"""The background runner's process. It reads its plan from standard input and reports its start on standard output."""

import json
import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from tui_attend.native import configure_native_libraries
from tui_attend.session import channel
from tui_attend.session.plan import Plan
from tui_attend.workspace import Workspace


def tell(message: channel.Payload) -> None:
    with suppress(OSError):  # whoever started it may be gone
        os.write(sys.stdout.fileno(), channel.encode(message))


def main() -> None:
    plan = Plan(**json.load(sys.stdin))
    if os.fork():  # so that it is nobody's child, and the app need not wait for it
        os._exit(0)
    configure_native_libraries()
    from tui_attend.session.runner import Runner

    try:
        runner = Runner(Workspace(Path(sys.argv[1])).open(), plan)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: runner.stop(interrupted=True))
        runner.run(
            lambda done, total: tell({"done": done, "total": total}),
            lambda session, training: tell({"flags": training.flags(session.class_name)}),
        )
    except Exception as error:
        logging.exception("The session failed")
        tell(channel.failure(error))
        sys.exit(1)


if __name__ == "__main__":
    main()
