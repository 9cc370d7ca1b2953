"""Rewords advice for the app, where it should name a key and not a command."""

import re

KEYS = {
    "session start": ("1", "s"),
    "session resume": ("1", "s"),
    "status": ("1", ""),
    "room add": ("1", "n"),
    "room change": ("1", "v"),
    "people": ("2", ""),
    "roster show": ("2", ""),
    "class list": ("2", ""),
    "roster import": ("2", "i"),
    "roster add": ("2", "a"),
    "photos list": ("2", "p"),
    "roster remove": ("2", "d"),
    "photos import": ("2", "P"),
    "enroll": ("2", "f"),
    "consent give": ("2", "c"),
    "session list": ("3", ""),
    "register": ("3", ""),
    "mark": ("3", ""),
    "confirm": ("3", "c"),
    "report": ("3", "w"),
    "review list": ("4", ""),
    "edits list": ("4", ""),
    "edits take": ("5", "i"),
    "timetable": ("6", ""),
    "timetable week": ("6", "w"),
    "timetable next": ("6", ""),
    "timetable term": ("6", "t"),
    "service install": ("6", "s"),
    "doctor": ("7", "d"),
    "models": ("7", "m"),
    "backup": ("7", "b"),
    "backup-key": ("7", "y"),
    "restore": ("7", "r"),
    "mail test": ("7", "t"),
    "leavers": ("7", "l"),
}
"""The view's key, and the key within it, that do what a command does."""
# A placeholder or an ID may follow. A command with other options may do what no key does, and is left as it is.
_ARGUMENT = r" [A-Z\d]+| --class NAME| --erase|(?: [^`]+)? --source SOURCE"
_COMMAND = re.compile(rf"(\b[Rr]un )?`tui-attend ({'|'.join(KEYS)})(?:{_ARGUMENT})*`(?! wrote)")


def in_keys(advice: str) -> str:
    return _COMMAND.sub(_keys, advice)


def _keys(found: re.Match[str]) -> str:
    view, key = KEYS[found[2]]
    if found[1]:
        return ("Press " if found[1] == "Run " else "press ") + (f"{view} then {key}" if key else view)
    keys = f"key {key} in view {view}" if key else f"view {view}"
    opens_sentence = found.string[: found.start()].rstrip()[-1:] in ("", ".")
    return keys[0].upper() + keys[1:] if opens_sentence else keys
