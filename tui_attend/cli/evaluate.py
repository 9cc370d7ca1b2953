"""The command that compares recognition methods."""

import json
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from tui_attend.cli import output
from tui_attend.cli.common import CommandFunction, json_option
from tui_attend.errors import AttendError
from tui_attend.evaluation.chart import error_curve
from tui_attend.evaluation.plan import EvaluationPlan, StagedProgress, list_methods
from tui_attend.evaluation.results import HEADINGS, LEGEND, Evaluation
from tui_attend.evaluation.sources import people_in_folder, people_in_workspace
from tui_attend.files import write_atomically
from tui_attend.workspace import Workspace

WIDTH = 78
SHOWN_CONFUSIONS = 5


def _several(
    flag: str, name: str, kind: "click.ParamType[Any]", metavar: str, help: str
) -> Callable[[CommandFunction], CommandFunction]:
    """An option that may be repeated, or given a list with commas."""

    def parse(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[Any, ...]:
        words = [word.strip().lower() for value in values for word in value.split(",")]
        return tuple(kind.convert(word, option, context) for word in words if word)

    return click.option(flag, name, multiple=True, metavar=f"{metavar},...", callback=parse, help=help)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--list", "listing", is_flag=True, help="Name the methods, and say which are installed.")
@_several("--method", "methods", click.STRING, "NAME", "Default: all that are installed.")
@click.option("--class", "class_name", metavar="NAME", help="Only this class's faces.")
@_several("--train", "training", click.INT, "N", "Photos a person to learn from. Default: half.")
@_several("--distance", "distances", click.STRING, "NAME", "For histograms: chi-square, euclidean or correlation.")
@_several("--light", "lights", click.FLOAT, "PERCENT", "Also test with the photos dimmed to this.")
@_several("--size", "sizes", click.FLOAT, "PIXELS", "Also test with the faces this wide.")
@_several("--angle", "angles", click.FLOAT, "DEGREES", "Also test with the heads leaning by this.")
@click.option("--strangers", type=float, metavar="SHARE", help="Of the people, never enrolled. Default: 0.25.")
@click.option("--people", "most_people", type=int, metavar="N", help="The most to use. Default: 60.")
@click.option("--photos", "most_photos", type=int, metavar="N", help="The most to use of a person. Default: 30.")
@click.option("--crops/--no-crops", default=None, help="Whether the faces are already cut out. Default: judged.")
@click.option("--seed", type=int, metavar="N", help="Another number gives another split.")
@click.option(
    "--output",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the results to an .xlsx or .json file.",
)
@json_option
@click.pass_obj
def evaluate(
    workspace: Workspace,
    /,
    folder: Path | None,
    listing: bool,
    class_name: str | None,
    path: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Compare the recognition methods on your own faces.

    FOLDER holds a folder of photos for each person. Without it, the workspace's faces are used.
    """
    if listing:
        _list_methods(as_json)
        return
    if folder and class_name:
        raise click.UsageError("Give FOLDER or --class, not both.")
    if path and (path.suffix.lower() not in (".xlsx", ".json") or not path.parent.is_dir()):
        raise AttendError(f"The results cannot go to {path}.", "Name an .xlsx or .json file in a folder that exists.")
    if choices["methods"] == ("all",):
        del choices["methods"]
    plan = EvaluationPlan(**{name: value for name, value in choices.items() if value is not None})
    people = people_in_folder(folder) if folder else people_in_workspace(workspace.open(), class_name)

    from tui_attend.evaluation import run

    with _staged_progress() as progress:
        evaluation = run.evaluate(people, plan, progress)
    rows = [row.as_json() | {"recommended": row.method == evaluation.advice.engine} for row in evaluation.rows]
    if as_json:
        output.print_json(rows)
        output.remark(evaluation.summary, *evaluation.remarks, evaluation.advice.reason)
    else:
        _print(evaluation)
    if path:
        if path.suffix.lower() == ".json":
            write_atomically(path, json.dumps(rows, indent=1).encode())
        else:
            from tui_attend.evaluation.workbook import write_workbook

            write_workbook(evaluation, path)
        output.remark(f"Wrote {path}")


def _list_methods(as_json: bool) -> None:
    methods = list_methods()
    if as_json:
        output.print_json([{"method": m.name, "about": m.about, "installed": not m.lacks} for m in methods])
        return
    output.print_table(
        ("Method", "Installed", "What it is"), ((m.name, "no" if m.lacks else "yes", m.about) for m in methods)
    )
    remedies = {method.name: method.lacks.remedy for method in methods if method.lacks}
    for remedy in dict.fromkeys(remedies.values()):
        output.remark(f"For {', '.join(name for name in remedies if remedies[name] == remedy)}: {remedy}")


@contextmanager
def _staged_progress() -> Iterator[StagedProgress]:
    with ExitStack() as stack:
        stages: dict[str, Callable[[int, int], None]] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = stack.enter_context(output.progress(stage))
            stages[stage](done, total)

        yield advance


def _print_table(lines: list[tuple[str, ...]]) -> None:
    """Where the labels would make it too wide, it is split by all but their last part."""
    if sum(max(map(len, column)) + 2 for column in zip(HEADINGS, *lines, strict=True)) - 2 <= WIDTH:
        output.print_table(HEADINGS, lines)
        return
    tables: dict[str, list[tuple[str, ...]]] = {}
    for label, *cells in lines:
        title, _, last = label.rpartition(", ")
        tables.setdefault(title, []).append((last, *cells))
    for title, own in tables.items():
        if title:
            output.echo(f"{title}:")
        output.print_table(("" if title else HEADINGS[0], *HEADINGS[1:]), own)
        output.echo("")


def _print(evaluation: Evaluation) -> None:
    def paragraph(text: str) -> None:
        output.echo(*textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False))

    paragraph(evaluation.summary)
    output.echo("")
    _print_table(evaluation.table())
    paragraph(LEGEND)
    best = max((row for row in evaluation.rows if row.method == evaluation.advice.engine), key=lambda r: r.training)
    for title, lines in (
        ("Errors by threshold", error_curve(best, WIDTH)),
        ("Most confused", [f"  {confusion}" for confusion in best.confusions[:SHOWN_CONFUSIONS]]),
    ):
        if lines:
            output.echo("", f"{title}: {evaluation.label(best)}", *lines)
    output.echo("")
    for text in (*evaluation.remarks, evaluation.advice.reason):
        paragraph(text)
    if len({row.method for row in evaluation.rows}) > 1 and not best.proposes_only:
        output.echo(f"To use it: tui-attend settings engine {evaluation.advice.engine}")
