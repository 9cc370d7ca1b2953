"""Comparing methods on the same people and photos."""

from collections.abc import Iterator
from functools import partial

from tui_attend.errors import AttendError
from tui_attend.evaluation.advice import advise
from tui_attend.evaluation.plan import AS_TAKEN, EvaluationPlan, StagedProgress, list_methods
from tui_attend.evaluation.results import Evaluation, Row
from tui_attend.evaluation.sources import People
from tui_attend.evaluation.split import Split, split
from tui_attend.evaluation.survey import survey
from tui_attend.evaluation.trial import Trial
from tui_attend.evaluation.trial_photos import PhotoSearch
from tui_attend.text import pluralise
from tui_attend.vision.engine_specs import NO_DOWNLOAD
from tui_attend.vision.engines import load_engine
from tui_attend.vision.engines.published.parts.matching import FEWEST_PEOPLE
from tui_attend.vision.models import models_folder, require_models

FEW_STRANGERS = 300  # photos; with fewer, a count of none still allows a rate of 1%


def evaluate(
    people: People, plan: EvaluationPlan, progress: StagedProgress = lambda stage, done, total: None
) -> Evaluation:
    """Train and test each method in the plan. It writes nothing, and leaves the workspace's galleries alone."""
    remarks = []
    names = list(dict.fromkeys(plan.methods))
    if not names:
        names = [method.name for method in list_methods() if not method.lacks]
        if lacking := [method.name for method in list_methods() if method.name not in names]:
            remarks.append(f"Not installed: {', '.join(lacking)}. `tui-attend evaluate --list` says how to get them.")

    finder, surveyor = PhotoSearch(), load_engine(NO_DOWNLOAD, models_folder())
    photos = survey(people, plan, finder, surveyor, partial(progress, "Reading photos"))
    dataset = split(photos.people, plan)
    for name in () if photos.crops else names:  # most methods take a crop whole, without their detector's model
        require_models(name)
    rows: list[Row] = []
    for number, name in enumerate(names, 1):
        trial = Trial(load_engine(name, models_folder()), dataset, plan, finder, crops=photos.crops)
        rows += trial.run(partial(progress, f"{name} ({number} of {len(names)})"))

    if all(row.counts.no_face == row.counts.enrolled + row.counts.strangers for row in rows):
        raise AttendError(
            "No face was found in any test photo.", "Use photos with one clear face, or --crops if they are cut out."
        )
    if plan.distances and not any(row.distance for row in rows):
        remarks.append("The choice of distance changed nothing: it is for histograms, as in lbp, lgs and slgs.")
    caveats = _caveats(rows, dataset, crops=photos.crops)
    return Evaluation(str(dataset), rows, advise(rows), [*remarks, *photos.remarks, *caveats])


def _caveats(rows: list[Row], dataset: Split, *, crops: bool) -> Iterator[str]:
    plain = {row.method: row.counts for row in rows if row.condition == AS_TAKEN and row.training == rows[0].training}
    if crops:
        yield "These are tight crops, so a face that a detector misses still counts as found."
    if missed := [f"{method} {counts.no_face}" for method, counts in plain.items() if counts.no_face]:
        yield f"Test photos in which no face was found: {', '.join(missed)}."
    if len(dataset.enrolled) < FEWEST_PEOPLE and any(row.proposes_only for row in rows):
        yield f"With under {FEWEST_PEOPLE} people enrolled, the methods that calibrate themselves name nobody."
    if 0 < (strangers := rows[0].counts.strangers) < FEW_STRANGERS:
        # The rule of three: the 95% upper bound after no event in N tries.
        yield f"With {pluralise(strangers, 'photo')} of strangers, a FAR of 0 may truly be {min(1, 3 / strangers):.0%}."
    yield "Photos from one sitting flatter every method: another day's light and hair are harder."
