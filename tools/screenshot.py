"""Draw docs/screenshot.svg from the demo, while it runs: `make screenshot`."""

import asyncio
import re
import tempfile
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

from tui_attend.actions.setup import set_up  # noqa: E402
from tui_attend.demo import sample_class  # noqa: E402
from tui_attend.session import client  # noqa: E402
from tui_attend.tui.app import AttendApp  # noqa: E402

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.svg"
MOMENT = 15.2
"""Seconds into the clip at which two students are at the door."""


async def photograph(app: AttendApp) -> str:
    async with app.run_test(size=(80, 24)):
        async with asyncio.timeout(60):
            while not (app.live and app.live.elapsed > MOMENT):
                await asyncio.sleep(0.05)
        return app.export_screenshot(simplify=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = sample_class.scratch_workspace(Path(folder) / "demo")
        set_up(workspace, None, lambda *_: None)
        client.start(workspace, sample_class.prepare(workspace.open(), paced=True), lambda *_: None)
        app = AttendApp(workspace)
        try:
            picture = asyncio.run(photograph(app))
        finally:
            app.finish()
            client.stop(workspace)
    # Rich's template would have each reader's browser fetch a font from a third party.
    picture = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
    # Some viewers would drop the spaces with which a run of text begins.
    TARGET.write_text(picture.replace("<svg ", '<svg xml:space="preserve" ', 1))


if __name__ == "__main__":
    main()
