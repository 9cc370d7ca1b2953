"""A status as a teacher types it."""

import re
from difflib import get_close_matches

from tui_attend.register.events import Status
from tui_attend.text import folded

# An X is not among them: it means present in some schools, and absent in others.
_SPELLINGS = {
    Status.PRESENT: "present, p, pres, here, attended, in, on time, yes, y, ✓, ✔, ☑, /, \\, presente, anwesend",
    Status.LATE: "late, l, tardy, t, came late, arrived late, present late, retard, en retard, tarde, verspatet",
    Status.ABSENT: "absent, a, ab, abs, no, n, not here, not present, no show, unexcused, unexcused absence, "
    "absent unexcused, unauthorised, unauthorized, absente, ausente, abwesend, unentschuldigt",
    Status.EXCUSED: "excused, e, ex, exc, excuse, excused absence, absent excused, authorised, authorized, "
    "authorised absence, authorized absence, justificado, entschuldigt",
    Status.UNMARKED: "unmarked, u, not marked, unknown",
}
_STATUSES = {word: status for status, words in _SPELLINGS.items() for word in words.split(", ")}
_EXCUSES = frozenset({"sick", "ill", "illness", "medical"})
_IN_FULL = [status.value for status in Status] + ["unexcused"]


def parse_status(typed: str) -> tuple[Status, str] | None:
    """The status and any remark after it, as in “Late (bus)”. None rather than a guess."""
    words = _words(typed)
    if status := _status_of(words):
        return status, ""
    if words in _EXCUSES:
        return Status.EXCUSED, typed
    parts = re.fullmatch(r"([^\W\d]+)(?:\s*[-–—:,;(]\s*|\s+(?=\d))([^?]+?)\)?", typed.strip())
    if not parts or not (status := _status_of(_words(parts[1]))):
        return None
    implied = {
        Status.EXCUSED if word in _EXCUSES else _STATUSES.get(word)
        for word in _words(parts[2]).split()
        if len(word) > 2
    }
    return (status, parts[2]) if implied <= {None, status} else None


def _words(text: str) -> str:
    return " ".join(re.sub(r"[-–—:,;().!\ufe0f]", " ", folded(text)).split())


def _status_of(words: str) -> Status | None:
    if words not in _STATUSES and words.isalpha() and len(words) > 4:
        slips = [word for word in get_close_matches(words, _IN_FULL, cutoff=0.82) if word[0] == words[0]]
        words = slips[0] if slips else words
    return _STATUSES.get(words)
