"""The recognition methods, compared on this workspace's faces."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from tui_attend.evaluation.chart import error_curve
from tui_attend.evaluation.results import HEADINGS, LEGEND, Evaluation, Row
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, typed_path
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.screens.cover import Cover
from tui_attend.tui.styles import BOLD, DIM, GOOD, WARNING, Piece, paragraphs, styled
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.table import Table


class Comparison(Cover[str]):
    """Its result is the method that was chosen as the engine."""

    NAME = "Methods compared"
    HELP = LEGEND

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self._evaluation = evaluation
        self._cells = dict(zip(map(id, evaluation.rows), evaluation.table(), strict=True))
        self.rows = Table[Row](
            [self._column(index) for index in range(len(HEADINGS))], key=id, title=self.NAME, id="methods"
        )
        self.rows.set_rows(evaluation.rows)
        self.rows.styles.height = len(evaluation.rows) + 3
        self.rows.moved = self.on_resize
        self._curve = Static(id="curve", classes="panel")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._curve
        yield Static(styled((self._evaluation.advice.reason, GOOD)), id="verdict")
        yield KeyBar()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_curve)

    @command("u", "use it", "Make this method the engine")
    async def use(self) -> None:
        assert self.rows.current
        name, limit = self.rows.current.method, "It only proposes matches for review, and marks nobody by itself."
        effect = [(limit, WARNING)] * self.rows.current.proposes_only
        if await self.app.ask(Confirm(f"Use {name}?", "From the next session on.", *effect, yes="Use it")):
            self.dismiss(name)

    @command("enter", "details", "Show who was confused with whom, and what limits the figures")
    async def details(self) -> None:
        row, evaluation = self.rows.current, self._evaluation
        assert row
        confused = [str(confusion) for confusion in row.confusions[:20]] or ["Nobody."]
        lines: list[Piece] = [
            evaluation.summary,
            *evaluation.remarks,
            "",
            ("Most confused", BOLD),
            *confused,
            "",
            (LEGEND, DIM),
        ]
        await self.app.ask(Message(evaluation.label(row), *lines, classes="wide"))

    @command("w", "workbook", "Write all the figures to a workbook")
    async def workbook(self) -> None:
        def write(typed: str) -> str:
            from tui_attend.evaluation.workbook import write_workbook

            write_workbook(self._evaluation, path := typed_path(typed).with_suffix(".xlsx"))
            return str(path)

        field = Field("File", str(self.app.workspace.root / "methods.xlsx"), path=True, needed=True)
        if path := await self.app.ask(Form("Write the figures", [field], write)):
            await self.app.ask(Message("The workbook", path))

    def _column(self, index: int) -> Column[Row]:
        def text(row: Row) -> str:
            return self._cells[id(row)][index]

        return Column(HEADINGS[index], text, 14, 40, optional=index in (2, 5), right=index > 0, hug=text)

    def _draw_curve(self) -> None:
        if row := self.rows.current:
            width, height = self._curve.size
            lines = error_curve(row, width, max(height - 1, 2)) or ["There were no strangers to measure with."]
            self._curve.border_title = styled(f"Errors by threshold: {self._evaluation.label(row)}")
            self._curve.update(paragraphs(*map(Text, lines)))
