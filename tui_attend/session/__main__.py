"""The launcher's process. Its standard input is the socket on which clients ask for runners."""

import os
import socket
import sys
from pathlib import Path

from tui_attend.native import configure_native_libraries
from tui_attend.workspace import Workspace


def main() -> None:
    if os.fork():  # so that it is nobody's child, and the app need not wait for it
        os._exit(0)
    configure_native_libraries()
    from tui_attend.session.launcher import launch_runners

    workspace = Workspace(Path(sys.argv[1]))
    launch_runners(workspace, socket.socket(fileno=sys.stdin.fileno()), workspace.launcher_socket(sys.argv[2]))


if __name__ == "__main__":
    main()
