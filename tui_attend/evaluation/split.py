"""Who is enrolled and who plays a stranger; which photos teach and which test."""

import statistics
from dataclasses import dataclass

from tui_attend.errors import AttendError
from tui_attend.evaluation.plan import EvaluationPlan
from tui_attend.evaluation.trial_photos import TrialPhoto
from tui_attend.text import pluralise

MOST_TRAINING = 15


@dataclass(frozen=True)
class Split:
    """A training size of N learns each enrolled person's first N photos, and is tested on their others."""

    enrolled: dict[str, list[TrialPhoto]]
    strangers: dict[str, list[TrialPhoto]]
    training: list[int]

    def __str__(self) -> str:
        sizes = " or ".join(", ".join(map(str, self.training)).rsplit(", ", 1))
        return (
            f"{len(self.enrolled)} people enrolled from {sizes} photo{'' if sizes == '1' else 's'} each and tested on"
            f" their others; {pluralise(len(self.strangers), 'person', 'people')} held out as strangers."
        )


def split(people: dict[str, list[TrialPhoto]], plan: EvaluationPlan) -> Split:
    """`people` and their photos come in a random order. Those with too few photos are the first to be strangers."""
    several = [len(photos) for photos in people.values() if len(photos) > 1]
    training = sorted(set(plan.training)) or [min((statistics.median_low(several or [2]) + 1) // 2, MOST_TRAINING)]
    able = [person for person, photos in people.items() if len(photos) > training[-1]]
    wanted = max(1, round(plan.strangers * len(several))) if plan.strangers else 0
    if len(able) < 2 or (wanted and len(people) < 3):
        raise AttendError(
            f"Too few photos to compare methods on: {pluralise(len(able), 'person has', 'people have')} more than"
            f" {pluralise(training[-1], 'distinct photo')}.",
            "Give at least three people a folder with more photos than are trained on. Near-duplicates count once.",
        )
    enrolled = able[: max(2, len(people) - wanted)]
    return Split(
        {person: people[person] for person in enrolled},
        {person: photos for person, photos in people.items() if person not in enrolled and plan.strangers},
        training,
    )
