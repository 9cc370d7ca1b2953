"""The checks of the PC, filling in as they are made."""

import threading
from collections.abc import Callable

from textual.app import ComposeResult
from textual.widgets import Static

from tui_attend.doctor.finding import Finding, Level
from tui_attend.errors import explain
from tui_attend.text import pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.remedies import in_keys
from tui_attend.tui.screens.cover import Cover, Feed
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, joined, paragraphs
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

_STYLES = {Level.OK: GOOD, Level.UNKNOWN: DIM, Level.WARNING: WARNING, Level.PROBLEM: BAD + BOLD}


class Doctor(Cover[None]):
    NAME = "Doctor"
    HELP = "Have someone stand in the doorway while it checks, so that it can judge the light and the size of a face."

    def __init__(self) -> None:
        super().__init__()
        self.findings = Table[Finding](
            [
                Column("", lambda finding: (finding.level, _STYLES[finding.level]), 7),
                Column("", lambda finding: finding.topic, 12),
                Column("", lambda finding: finding.found, 20, 200),
            ],
            key=id,
            title="Checks",
        )
        self.findings.moved = self._explain
        self._heading, self._advice = TextLine(), Static(id="advice", classes="panel")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.findings
        yield self._advice
        yield KeyBar()

    def on_mount(self) -> None:
        self._feed = Feed(self._examine)
        self.set_interval(0.2, self._draw)

    def on_unmount(self) -> None:
        self._feed.stop.set()

    @command("r", "check again", "Make the checks again", lambda self: self._feed.outcome.done())
    async def again(self) -> None:
        self._feed = Feed(self._examine)

    def _examine(self, show: Callable[[list[Finding]], None], stop: threading.Event) -> None:
        from tui_attend.doctor.examine import examine

        found: list[Finding] = []
        try:
            for finding in examine(self.app.workspace, None):
                show(found := [*found, finding])
                if stop.is_set():
                    return
        except Exception as error:
            show([*found, Finding("doctor", Level.PROBLEM, explain(error).cause, explain(error).remedy)])

    def _draw(self) -> None:
        over, found = self._feed.outcome.done(), self._feed.latest or []
        found = sorted(found, key=lambda finding: -list(Level).index(finding.level))  # the worst first
        if found != self.findings.rows:
            self.findings.set_rows(found)
            self.findings.step(-len(found))
            self._explain()
        counts = [(sum(each.level is level for each in found), level) for level in (Level.PROBLEM, Level.WARNING)]
        verdict = [(pluralise(number, level), _STYLES[level] if number else DIM) for number, level in counts]
        self._heading.set(
            joined(("Doctor", BOLD), *(verdict if over else [("checking: have someone stand in the doorway", DIM)]))
        )
        self.show_keys()

    def _explain(self) -> None:
        if finding := self.findings.current:
            self._advice.update(paragraphs(finding.found, (in_keys(finding.remedy), BOLD)))
