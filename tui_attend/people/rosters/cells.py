"""What one cell says: yes or no, a day, or a code."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from enum import Enum, auto

from tui_attend.dates import DATES, parse_date
from tui_attend.errors import AttendError
from tui_attend.people.rosters.vocabulary import key, kinds_in, kinds_of

# Only what is surely a zone, since any other word after a date may be a refusal.
_ZONE = (
    r"Z|UTC|GMT|[A-Z]{1,3}[SD]T|[CEW][AE]T|[CEMP]T|MES?Z|MSK|HKT|PKT|SGT|(?:Africa|America|Asia|Australia|Europe)/\w+"
)
_TIME = re.compile(rf"(?:T|,? (?:at )?)\d\d?:\d\d[\d:.]*(?: ?[ap]\.?m\.?)?(?: ?(?-i:{_ZONE}))?(?: ?[-+][\d:]+)?$", re.I)
_TICKS, _CROSSES, _EMPTY_BOXES = frozenset("✓✔☑✅√○〇◯"), frozenset("✗✘✕✖×❌❎☒"), frozenset("☐□")


class Reply(Enum):
    NOTHING = auto()
    YES = auto()
    NO = auto()
    CROSS = auto()
    """A no where consent is asked for, and a mark where refusals are."""
    MARK = auto()
    """An x or a star, which stands for a tick as often as for a cross."""
    REFUSAL = auto()
    """In words that mean the same under any heading."""
    DAY = auto()
    UNCLEAR = auto()


def reply_in(text: str) -> Reply:
    signs = set(text) - {" ", "\ufe0f"}
    for reply, its_signs in ((Reply.NOTHING, _EMPTY_BOXES), (Reply.YES, _TICKS), (Reply.CROSS, _CROSSES)):
        if signs <= its_signs:
            return reply
    if text.casefold() in ("x", "х", "*", "+", "•"):
        return Reply.MARK
    if any(unicodedata.category(sign) == "So" for sign in signs) or re.fullmatch(r"-\d", text):
        return Reply.UNCLEAR
    listed = kinds_of(text)
    if not key(text) or "undecided" in listed:
        return Reply.NOTHING
    if listed & {"yes", "no"}:
        return Reply.NO if "no" in listed else Reply.YES
    if not text.isdigit() and re.fullmatch(DATES, _without_time(text)):
        return Reply.DAY
    kinds = set(kinds_in(text)) - {"filler", "face"}
    agreeing = kinds & {"consent", "allowed"}
    if kinds - agreeing in ({"opt_out"}, {"refused"}) or (agreeing and kinds - agreeing == {"not"}):
        return Reply.REFUSAL
    return Reply.YES if agreeing and kinds == agreeing else Reply.UNCLEAR


def day_in(text: str) -> date:
    """Parse a cell as one day, or raise AttendError. With no year, it is the latest such day."""
    return parse_date(_without_time(text), by=date.today())


def is_past(text: str) -> bool:
    """Whether a cell holds a past date. An ambiguous one, such as 03/04/2026, is past if its year is."""
    if year := re.search(r"\b(19|20)\d\d\b", text):
        with suppress(AttendError):
            return int(year[0]) < date.today().year or day_in(text) < date.today()
    return False


def is_code(text: str) -> bool:
    return " " not in text and bool(re.search(r"[\d@]", text))


def is_wording(text: str) -> bool:
    return not is_code(text) and any(map(str.isalpha, text))


def _without_time(text: str) -> str:
    return _TIME.sub("", " ".join(text.split()))
