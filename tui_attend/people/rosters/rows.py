"""What one row of a roster says about a student."""

from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True)
class StatedConsent:
    given: bool
    day: date | None
    reference: str


@dataclass(frozen=True)
class RosterRow:
    row: int
    ids: tuple[str, ...]
    """Each identifier that the row gives, the best first."""
    name: str
    consent: StatedConsent | None = None
    extras: dict[str, str] = field(default_factory=dict)
    """The other columns, by heading. One that the admin answered for has that answer as a tag in its heading."""

    @property
    def refuses(self) -> bool:
        return self.consent is not None and not self.consent.given
