"""The words by which a workbook's cells are found again, wherever a teacher has moved them."""

import re

ID, NAME, STATUS, ARRIVED, HOW, NOTE, RATE = "ID", "Name", "Status", "Arrived", "How decided", "Note", "Rate"
SUMMARY = "Summary"


def session_tag(number: int) -> str:
    """The tag that ends a line above the header, by which a renamed or copied sheet is still recognised."""
    return f"ref. {number}"


def tagged_session(line: str) -> int | None:
    found = re.search(r"on the roll.* ref\. (\d{1,9})\b", line)
    return int(found[1]) if found else None


def is_subtitle(line: str) -> bool:
    """Whether this is the line under the title: a daily sheet's times, or the key to a term's grid."""
    return bool(tagged_session(line)) or line.startswith("P present,")
