"""Planned leave. It becomes an event in each session that it covers, so statuses still derive from events alone."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from tui_attend.register.events import Event, Kind


@dataclass(frozen=True, slots=True)
class Leave:
    """One student's leave. Those granted together share `granted`, and are listed and taken back together."""

    person: str
    starts: float
    ends: float
    """It covers the lessons that begin from `starts` until before this."""
    reason: str
    author: str
    granted: float
    class_name: str | None = None
    """Set if it is from one class's lessons only."""
    number: int = 0

    def event(self) -> Event:
        return Event(Kind.LEAVE, self.granted, self.person, self.author, self.reason, {"leave": self.number})

    @property
    def when(self) -> str:
        """Such as “2027-01-04 to 2027-01-08” or “2027-01-04 10:00 to 12:30”."""
        first, last = datetime.fromtimestamp(self.starts), datetime.fromtimestamp(self.ends)
        last_day = (last - timedelta(seconds=1)).date()
        start = f"{first.date()}{f' {first:%H:%M}' if first.time() != time() else ''}"
        end = f"{last_day if last_day != first.date() else ''}{f' {last:%H:%M}' if last.time() != time() else ''}"
        return f"{start} to {end.strip()}" if end else start
