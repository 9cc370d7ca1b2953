"""OneRoster 1.1 exports: a zip of CSV files that hold every class of a school."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from tui_attend.errors import AttendError
from tui_attend.people.rosters.cells import is_past
from tui_attend.tabular.spreadsheets import Rows, csv_rows, decoded

MOST_RECORDS = 300_000
_STANDARD_COLUMNS = re.compile(
    "(|class|school|user|org|agent|primaryorg)sourcedids?|status|datelastmodified|enableduser|role|username|userids?"
    "|(preferred)?(given|middle|family|first|last)name|(usermaster)?identifier|email|sms|phone|agents|grades|password"
    "|pronouns|primary|begindate|enddate"
)
"""Of users.csv and enrollments.csv. Any other is the school's own, and may be about consent."""


def oneroster_classes(members: Mapping[str, bytes]) -> dict[str, Rows] | None:
    """Each class as a table of IDs, names and the school's own columns, by its title. None for any other zip."""
    files = {PurePosixPath(name).name.lower(): content for name, content in members.items()}
    if not any(name.endswith(".csv") for name in files):
        return None
    if not {"users.csv", "enrollments.csv"} <= files.keys():
        raise AttendError("It is a zip with no users.csv and enrollments.csv.", "Unpack it, and import one file.")

    def own_columns(name: str) -> list[str]:
        header = next(csv_rows(decoded(files[name])), [])
        return [heading for heading in header if heading and not _STANDARD_COLUMNS.fullmatch(heading.lower())]

    def records(name: str) -> Iterator[defaultdict[str, str]]:
        rows = csv_rows(decoded(files[name]) if name in files else "")
        header = [heading.lower() for heading in next(rows, [])]
        for number, row in enumerate(rows):
            if number >= MOST_RECORDS:
                raise AttendError(f"Its {name} has over {MOST_RECORDS:,} rows.", "Export one school's classes.")
            record = defaultdict(str, zip(header, row, strict=False))
            if record["status"].lower() not in ("tobedeleted", "inactive"):
                yield record

    modes = {line["propertyname"].lower(): line["value"].lower() for line in records("manifest.csv")}
    if "delta" in (modes.get("file.users"), modes.get("file.enrollments")):
        raise AttendError(
            "It is a delta export, which lists only what has changed.",
            "Export the classes in bulk mode, and import that.",
        )
    of_users, of_places = own_columns("users.csv"), own_columns("enrollments.csv")
    users = {
        user["sourcedid"]: [
            user["identifier"] or user["sourcedid"],
            f"{user['givenname']} {user['familyname']}",
            *(user[heading.lower()] for heading in of_users),
        ]
        for user in records("users.csv")
    }
    students_of: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for place in records("enrollments.csv"):
        if place["role"].lower() == "student" and (user := users.get(place["usersourcedid"])):
            students = students_of[place["classsourcedid"]]  # a class that all have left is still listed
            if not is_past(place["enddate"]):
                students[place["usersourcedid"]] = [*user, *(place[heading.lower()] for heading in of_places)]
    titles = {group["sourcedid"]: group["title"] for group in records("classes.csv")}
    uses = Counter(titles.values())
    titles = {group: title if uses[title] == 1 else f"{title} ({group})" for group, title in titles.items()}
    header = ["id", "name", *of_users, *of_places]
    return {titles.get(group) or group: [header, *students.values()] for group, students in students_of.items()}
