"""OneRoster and Microsoft School Data Sync exports: linked CSV files, in a zip or a folder, that hold every class."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from tui_attend.errors import AttendError
from tui_attend.people.rosters.cells import is_past
from tui_attend.people.rosters.vocabulary import kinds_of
from tui_attend.tabular.spreadsheets import Rows, csv_rows, decoded, read_limited, unpacked

MOST_RECORDS = 300_000
_STANDARD_COLUMNS = re.compile(
    "(|class|school|user|org|agent|primaryorg)sourcedids?|status|datelastmodified|enableduser|role|username|userids?"
    "|(preferred)?(given|middle|family|first|last)name|(usermaster)?identifier|email|sms|phone|agents|grades?|password"
    "|pronouns|primary|begindate|enddate|activedirectorymatchid|schoolsisid|stateid|secondaryemail|gender|birthdate"
    "|ellstatus|federalrace|graduationyear|(mailing|residence)(address|city|state|zip|latitude|longitude|country)"
)
"""Of the files of students and enrolments. Any other is the school's own, and may be about consent."""
_ONEROSTER_NAMES = {
    "sisid": "sourcedid",
    "sectionsisid": "classsourcedid",
    "sectionname": "title",
    "firstname": "givenname",
    "lastname": "familyname",
    "studentnumber": "identifier",
    "usernumber": "identifier",
}
"""What OneRoster calls the columns of School Data Sync."""

Record = defaultdict[str, str]


def linked_classes(path: Path) -> dict[str, Rows] | None:
    """Return each class as a table, by its title. None if `path` is neither a folder nor a zip of CSV files."""
    if (files := _csv_files(path)) is None:
        return None
    export = _Export(files)
    modes = {line["propertyname"].lower(): line["value"].lower() for line in export.records("manifest")}
    if "delta" in (modes.get("file.users"), modes.get("file.enrollments")):
        raise AttendError(
            "It is a delta export, which lists only what has changed.",
            "Export the classes in bulk mode, and import that.",
        )
    return export.classes()


class _Export:
    """OneRoster and School Data Sync v2 have one file of users. The classic format has students and teachers."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files, self._texts = files, dict[str, str]()
        self._is_classic = {"student", "studentenrollment"} <= files.keys()
        if not (self._is_classic or {"users", "enrollments"} <= files.keys()):
            raise AttendError(
                "It is a zip or folder with no users.csv and enrollments.csv, "
                "nor Student.csv and StudentEnrollment.csv.",
                "Import one of its files.",
            )

    def classes(self) -> dict[str, Rows]:
        people, places, groups = (
            ("student", "studentenrollment", "section") if self._is_classic else ("users", "enrollments", "classes")
        )
        of_users, of_places = self._own_columns(people), self._own_columns(places)
        users, classes = self._by_id(people), self._by_id(groups)
        students: dict[str, dict[str, Record]] = defaultdict(dict)
        tutor_groups = {}
        for place in self.records(places):
            person, group = self._user_of(place), place["classsourcedid"]
            if (self._is_classic or place["role"].lower() == "student") and person in users:
                listed = students[group]  # a class that all have left is still listed
                if not is_past(place["enddate"]):
                    listed[person] = place
                    if group in classes and classes[group]["classtype"].lower() == "homeroom":
                        tutor_groups[person] = classes[group]["title"]
        teachers = self._teachers(self._by_id("teacher") if self._is_classic else users)
        uses = Counter(group["title"].casefold() for group in classes.values())
        header = ["id", "name", "email", "tutor group", "teacher", "teacher email", *of_users, *of_places]
        tables = {}
        for group, listed in students.items():
            title = classes[group]["title"] if group in classes else ""
            tables[f"{title} ({group})" if title and uses[title.casefold()] > 1 else title or group] = [
                header,
                *(
                    [
                        users[person]["identifier"] or person,
                        *_name_and_address(users[person]),
                        tutor_groups.get(person, ""),
                        *teachers.get(group, ("", "")),
                        *(users[person][_field(heading)] for heading in of_users),
                        *(place[_field(heading)] for heading in of_places),
                    ]
                    for person, place in listed.items()
                ),
            ]
        return tables

    def records(self, name: str) -> Iterator[Record]:
        rows = self._rows(name)
        header = [_field(heading) for heading in next(rows, [])]
        for number, row in enumerate(rows):
            if number >= MOST_RECORDS:
                raise AttendError(f"Its {name}.csv has over {MOST_RECORDS:,} rows.", "Export one school's classes.")
            record = defaultdict(str, zip(header, row, strict=False))
            if any(row) and record["status"].lower() != "tobedeleted" and "gone" not in kinds_of(record["status"]):
                yield record

    def _teachers(self, staff: Mapping[str, Record]) -> dict[str, tuple[str, str]]:
        """Each class's primary teacher, or else its first."""
        teachers: dict[str, tuple[str, str]] = {}
        for place in self.records("teacherroster" if self._is_classic else "enrollments"):
            teaches = self._is_classic or "teacher" in kinds_of(place["role"])
            leads = place["classsourcedid"] not in teachers or place["primary"].lower() == "true"
            if teaches and leads and (user := staff.get(self._user_of(place))) and not is_past(place["enddate"]):
                teachers[place["classsourcedid"]] = _name_and_address(user)
        return teachers

    def _user_of(self, place: Record) -> str:
        return place["sourcedid" if self._is_classic else "usersourcedid"]

    def _by_id(self, name: str) -> dict[str, Record]:
        found: dict[str, Record] = {}
        for record in self.records(name):
            first = found.setdefault(record["sourcedid"], record)
            if _name_and_address(first)[0] != _name_and_address(record)[0]:
                raise AttendError(f"Its {name}.csv gives {record['sourcedid']} to two people.", "Export it again.")
        return found

    def _own_columns(self, name: str) -> list[str]:
        return [each for each in next(self._rows(name), []) if each and not _STANDARD_COLUMNS.fullmatch(_field(each))]

    def _rows(self, name: str) -> Iterator[list[str]]:
        """A spreadsheet program may have saved the file with another delimiter, or with rows above the header."""
        if name not in self._texts:
            self._texts[name] = decoded(self._files[name]) if name in self._files else ""
        text = self._texts[name]
        header = re.search(r"^.*(sourcedid|sis ?id|propertyname).*$", text[:10_000], re.I | re.M)
        if not header and text.strip() and name != "manifest":
            raise AttendError(f"Its {name}.csv has no column sourcedId or SIS ID.", "Export it again, with headings.")
        return csv_rows(text[header.start() :], max(",;\t|", key=header[0].count)) if header else iter(())


def _field(heading: str) -> str:
    plain = "".join(heading.lower().split())
    return _ONEROSTER_NAMES.get(plain, plain)


def _name_and_address(user: Record) -> tuple[str, str]:
    addresses = (user[field] for field in ("email", "username", "secondaryemail"))
    return f"{user['givenname']} {user['familyname']}", next((each for each in addresses if "@" in each), "")


def _csv_files(path: Path) -> dict[str, bytes] | None:
    """Read the CSV files of a zip or a folder, by their name in lower case without the suffix."""
    if path.is_dir():
        wanted = re.compile(
            r"(users|enrollments|classes|manifest|section|student(enrollment)?|teacher(roster)?)\.csv", re.I
        )
        return {file.stem.lower(): read_limited(file) for file in path.iterdir() if wanted.fullmatch(file.name)}
    files: dict[str, bytes] = {}
    for name, content in (unpacked(read_limited(path)) or {}).items():
        member = PureWindowsPath(name)  # which takes either slash
        if member.anchor or ".." in member.parts:
            raise AttendError(f"It holds “{name[:80]}”, a path that leads out of the zip.", "Export it again.")
        if member.suffix.lower() == ".csv" and files.setdefault(member.stem.lower(), content) != content:
            raise AttendError(f"It holds two files called {member.name}.", "Zip one school's export on its own.")
    return files or None
