"""Results go to standard output; progress and remarks to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import click

from tui_attend.register.roll import Line, Roll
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


def print_rows(columns: Mapping[str, str], rows: Iterable[Sequence[object]], as_json: bool) -> None:
    """Print a table, or JSON. `columns` has the headings by JSON key, and None is an empty cell."""
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_table([*columns.values()], (["" if cell is None else cell for cell in row] for row in rows))


def line_json(line: Line) -> dict[str, object]:
    return {
        "id": line.id,
        "name": line.name,
        "status": line.status,
        "seconds": None if line.seconds is None else round(line.seconds, 3),
        "arrived": line.arrived and moment(line.arrived),
        "how": line.how,
        "note": line.note,
        "confirmed": line.confirmed,
        "left": line.left and moment(line.left),
    }


def print_roll(roll: Roll) -> None:
    echo(f"{roll.session} ({roll.state}){roll.covered_by and f', covered by {roll.covered_by}'}")
    rows = []
    for line in roll.lines:
        arrived = format_time(line.arrived, seconds=True) if line.arrived else ""
        rows.append((line.id, line.name, line.status, arrived, line.how, line.note))
    print_table(("ID", "Name", "Status", "Arrived", "How decided", "Note"), rows)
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
