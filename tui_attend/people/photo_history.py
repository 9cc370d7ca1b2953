"""What the register remembers of each person's photos, so that an import does not bring back a deleted one."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tui_attend.register.store import Register
from tui_attend.workspace import Workspace

_FACT = "photo histories"


@dataclass
class PhotoHistory:
    held: set[str] = field(default_factory=set)
    """The digests of photos that are or were in their folder."""
    unusable: dict[str, str] = field(default_factory=dict)
    """Why training passed over an imported photo, by its digest."""
    readmitted: float = 0
    """When the admin last asked for their photos in spite of an erasure."""


Histories = defaultdict[str, PhotoHistory]
"""By ID."""


def read_histories(workspace: Workspace) -> Histories:
    with workspace.register() as register:
        return _histories(register)


@contextmanager
def editing_histories(workspace: Workspace) -> Iterator[Histories]:
    with workspace.register() as register, register.transaction():
        histories = _histories(register)
        yield histories
        kept = {id: [sorted(h.held), h.unusable, h.readmitted] for id, h in histories.items() if h != PhotoHistory()}
        if kept != (register.fact(_FACT) or {}):
            register.set_fact(_FACT, kept)


def _histories(register: Register) -> Histories:
    stored = register.fact(_FACT) or {}
    return defaultdict(PhotoHistory, {id: PhotoHistory(set(held), *rest) for id, (held, *rest) in stored.items()})
