"""What one check found."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"
    """It could not be checked just now."""
    WARNING = "warning"
    PROBLEM = "problem"
    """Attendance is not being taken, or data is at risk."""


@dataclass(frozen=True)
class Finding:
    topic: str
    level: Level
    found: str
    remedy: str = ""
