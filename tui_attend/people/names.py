"""IDs, names and class names: what is allowed."""

import re
import unicodedata
import zlib
from dataclasses import dataclass

from tui_attend.errors import AttendError
from tui_attend.text import printable

LONGEST_ID, LONGEST_CLASS_NAME, LONGEST_NAME = 80, 60, 200
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""What comes along with pasted text. Joiners are not among them: some scripts spell with them."""
_NO_ID = re.compile(r"[\W_]*|#?n/?a|none|null|tb[acd]|pending", re.I)
_EXPORTED_ID = re.compile(r"=\"(.*)\"|'(\d+)|(\d+)\.0")
"""What exporters do to keep an ID's zeros, or to a whole number."""
NO_ROSTERS = (".", "~$", "readme.")
"""How the names begin of the files in `rosters/` that are no class's."""


@dataclass(frozen=True, slots=True)
class Student:
    id: str
    name: str


def plain_id(text: str) -> str:
    """Strip an exporter's quoting from an ID. A placeholder such as N/A gives an empty string."""
    exported = _EXPORTED_ID.fullmatch(text := tidy(text))
    text = "".join(exported.groups("")) if exported else text
    return "" if _NO_ID.fullmatch(text) else text


def checked_student(id: str, name: str) -> Student:
    id, name = tidy(id), tidy(name)
    if not id or id != plain_id(id) or id[0] in "./\\" or "\ufffd" in id or len(folder_name(id).encode()) > LONGEST_ID:
        raise AttendError(
            f"“{id[:LONGEST_ID]}” cannot be an ID.",
            f"Use 1 to {LONGEST_ID} characters, with a letter or a digit among them and no dot or slash first.",
        )
    if not 0 < len(name) <= LONGEST_NAME:
        raise AttendError(f"{id} has {'too long a' if name else 'no'} name.", f"Use 1 to {LONGEST_NAME} characters.")
    return Student(id, name)


def checked_class_name(name: str) -> str:
    """Tidy a class's name, and raise AttendError unless it can name a file, also on a Windows share."""
    name = tidy(name)
    if not re.fullmatch(r'[^./\\:*?"<>|\ufffd-][^/\\:*?"<>|\ufffd]*(?<!\.)', name) or len(name) > LONGEST_CLASS_NAME:
        raise AttendError(
            f"“{name[: LONGEST_CLASS_NAME + 1]}” cannot be a class name.",
            f'Use 1 to {LONGEST_CLASS_NAME} characters, none of / \\ : * ? " < > |, '
            "with no dot or dash first and no dot last.",
        )
    return name


def checked_new_class_name(name: str) -> str:
    name = checked_class_name(name)
    if f"{name.lower()}.".startswith(NO_ROSTERS):
        raise AttendError(f"“{name}” cannot be a class name: files named like that are passed over.", "Choose another.")
    return name


def usable_class_name(name: str, *, distinct: bool = False) -> str:
    """Turn an export's name for a class into one that can name a file: 7A/Ma1 is always 7A-Ma1.

    One that is too long, or must be `distinct` from another, ends with a checksum of the original.
    """
    usable = re.sub(r'[/\\:*?"<>|\ufffd]', "-", tidy(name).replace(": ", " - ")).lstrip(". -").rstrip(". ")
    if usable and f"{usable.lower()}.".startswith(NO_ROSTERS):
        usable = f"Class {usable}"
    if usable and len(usable) <= LONGEST_CLASS_NAME and not distinct:
        return usable
    ending = f" ({zlib.crc32(tidy(name).casefold().encode()):08x})"
    return tidy(usable[: LONGEST_CLASS_NAME - len(ending)] + ending)


def folder_name(id: str) -> str:
    """Escape an ID for use as a folder's name. Some schools' IDs hold slashes, as in 2026/CS/041."""
    return id.replace("%", "%25").replace("/", "%2F").replace("\\", "%5C")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", printable(_INVISIBLE.sub("", text))).split())
