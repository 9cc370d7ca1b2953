"""What the register remembers of each person and class, which the roster files forget when they are replaced."""

import os
from dataclasses import dataclass, field
from datetime import date

DETAILS_SAVED = "details saved"
"""The register's fact: when a teacher, a tutor group or an address last changed, as no roster file shows that."""


def new_identity() -> str:
    return os.urandom(16).hex()


@dataclass(frozen=True, slots=True)
class PersonRecord:
    id: str
    name: str
    identity: str = field(default_factory=new_identity)
    """Outlasts a change of name. An ID on which nothing hung yet gets a new one when it passes to someone else."""
    former_names: tuple[str, ...] = ()
    left_on: date | None = None
    """When they were first found to be in no class. The retention period counts from it."""
    tutor_group: str = ""
    email: str = ""


@dataclass(frozen=True, slots=True)
class ClassRecord:
    name: str
    identity: str = field(default_factory=new_identity)
    roster: str = ""
    """The name and stamp of the roster file that `members` came from. Empty once that file is archived or deleted."""
    members: dict[str, bool] = field(default_factory=dict)
    """Everyone who was ever in it, and whether its roster still lists them. Those that it does are in its order."""
    teacher: str = ""
    email: str = ""
    """The teacher's address."""

    @property
    def usernames_fact(self) -> str:
        """Names the register's fact of whether its IDs came from a column of usernames."""
        return f"usernames as IDs in {self.identity}"

    @property
    def listed(self) -> list[str]:
        return [person for person, listed in self.members.items() if listed]
