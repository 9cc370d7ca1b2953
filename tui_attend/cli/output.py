"""Results go to standard output; progress and remarks to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import click

from tui_attend.register.roll import Roll
from tui_attend.text import format_time, printable


def echo(*lines: object) -> None:
    for line in lines:
        click.echo(printable(str(line)))


def remark(*lines: object) -> None:
    with suppress(OSError):  # the terminal may have hung up, which stops no work
        for line in lines:
            click.echo(printable(str(line)), err=True)


def moment(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row and never wrapped, so that it can be searched."""
    from rich.cells import cell_len

    table = [list(headings), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip() for row in table]
    click.echo("\n".join([click.style(lines[0], bold=True), *lines[1:]]))


def print_roll(roll: Roll) -> None:
    session = roll.session
    echo(f"{session} ({roll.state})")
    print_table(
        ("ID", "Name", "Status", "Arrived", "How decided", "Note"),
        (
            (
                line.id,
                line.name,
                line.status,
                format_time(line.arrived, seconds=True) if line.arrived else "",
                line.how,
                line.note,
            )
            for line in roll.lines
        ),
    )
    echo(roll.totals(), *roll.warnings())


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line every few seconds elsewhere. Shows nothing if there is nothing to do."""
    with ExitStack() as stack:
        bar, shown, due = None, 0, 0.0

        def advance(done: int, total: int) -> None:
            nonlocal bar, shown, due
            if sys.stderr.isatty():
                with suppress(OSError):
                    bar = bar or stack.enter_context(click.progressbar(length=total, label=label, file=sys.stderr))
                    bar.update(done - shown)
                shown = done
            elif time.monotonic() >= due or done == total:
                remark(f"{label}: {done / max(total, 1):.0%}")
                due = time.monotonic() + 3
            if done == total:
                with suppress(OSError):
                    stack.close()

        yield advance
