"""Consents and opt-outs."""

import time
from datetime import date

from tui_attend.register.events import Consent
from tui_attend.register.tables.database import Database
from tui_attend.text import printable


class ConsentTables(Database):
    def record_consent(self, consent: Consent) -> None:
        row = (consent.person, consent.given, consent.day.isoformat(), printable(consent.reference), consent.author)
        self._db.execute("INSERT INTO consents VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, time.time()))

    def consent_history(self) -> list[Consent]:
        rows = self._db.execute("SELECT person, given, day, reference, author FROM consents ORDER BY number")
        return [Consent(person, bool(given), date.fromisoformat(day), *rest) for person, given, day, *rest in rows]

    def consents(self) -> dict[str, Consent]:
        """What was last recorded of each person."""
        return {consent.person: consent for consent in self.consent_history()}
