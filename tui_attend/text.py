"""Users' text made safe to show, and the product's own wording of times and counts."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime

# Controls (ESC drives a terminal), and the code points that make a workbook unreadable.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
EMAIL_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,8}")


def printable(text: str) -> str:
    """`text` on one line, with a visible stand-in for each character that cannot be shown."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def folded(text: str) -> str:
    """`text` without case or accents, for comparing what people typed."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def pluralise(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def format_time(moment: float, *, seconds: bool = False, day: bool = False) -> str:
    """The local time of day."""
    return datetime.fromtimestamp(moment).strftime("%a %d %b " * day + "%H:%M" + ":%S" * seconds)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(round(seconds), 0), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def find_caseless(typed: str, known: Collection[str]) -> str | None:
    """The one of `known` that someone means, whatever letter case they typed."""
    if typed in known:
        return typed
    return next((each for each in known if each.casefold() == typed.casefold()), None)


def some_of(items: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    more = f"{separator.strip(', ')} and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + more


def natural_order(name: str) -> list[str | int]:
    """Return a key that sorts Lab 2 before Lab 10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", folded(name)))]


def short_digest(text: str) -> str:
    """Return a stand-in for `text` that is safe in a file's name."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
