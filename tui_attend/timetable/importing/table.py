"""Reading a spreadsheet or CSV file that has a row for each lesson."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import permutations

from tui_attend.dates import ALWAYS, DAY_NAMES, WEEKDAYS, DateSpan, parse_date
from tui_attend.errors import AttendError
from tui_attend.people.names import tidy
from tui_attend.tabular.spreadsheets import Rows, cell, csv_rows, limited
from tui_attend.text import folded, some_of
from tui_attend.timetable.checking import name_key
from tui_attend.timetable.entries import Lesson
from tui_attend.timetable.importing.listing import CANCELLED, ClassFinder, LessonListing
from tui_attend.timetable.importing.series import as_series
from tui_attend.timetable.spelling import parse_days, parse_times, parse_weeks

HEADING_ROWS = 30
"""How far down the headings are looked for."""
_HEADINGS = {
    "class": "class, class name, class code, class id, teaching group, set, section, group, course, course code, "
    "course name, course title, lesson, module, module code, subject, activity, title, summary, event, name, klasse, "
    "kurs, fach, classe, cours, groupe, matiere, clase, curso, grupo, asignatura, materia, turma, "
    "disciplina, klas, vak",
    "day": "day, days, weekday, weekdays, day of week, day of the week, dow, day name, meeting days, tag, wochentag, "
    "jour, dia, dia da semana, giorno, dag",
    "date": "date, lesson date, datum, fecha, data",
    "first": "start date, first date, date from, from date, first day, valid from, effective from, begin date",
    "last": "end date, last date, date to, to date, last day, valid to, valid until, effective to",
    "start": "start, starts, start time, time start, starts at, begin, begins, begin time, from, time from, from time, "
    "beginn, von, debut, heure de debut, inicio, hora inicio, hora de inicio, inizio, begintijd",
    "end": "end, ends, end time, time end, ends at, finish, finishes, finish time, stop, to, until, time to, to time, "
    "ende, bis, fin, heure de fin, hora fin, hora de fin, fim, fine, eind, einde, eindtijd",
    "time": "time, times, hours, time slot, slot, start end, zeit, uhrzeit, heure, horaire, hora, horario, "
    "orario, tijd",
    "length": "duration, length, minutes, mins, dauer, duree, duracion",
    "room": "room, room name, room code, room number, room no, rooms, classroom, location, venue, place, where, raum, "
    "salle, aula, sala, lokaal",
    "week": "week, weeks, wk, a b, week a b, week type, week pattern, teaching weeks, cycle, rotation, woche, semaine, "
    "semana, settimana",
    "late": "late, late after, late limit",
    "status": "status",
}
_MEANINGS = {
    "".join(name_key(heading)): (meaning, rank)
    for meaning, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}
_OTHER_DAY_NAMES = {
    name: DAY_NAMES[day]
    for week in (
        "montag dienstag mittwoch donnerstag freitag samstag sonntag",
        "mo di mi do fr sa so",
        "lundi mardi mercredi jeudi vendredi samedi dimanche",
        "lunes martes miercoles jueves viernes sabado domingo",
        "segunda terca quarta quinta sexta sabado domingo",
        "lunedi martedi mercoledi giovedi venerdi sabato domenica",
        "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    )
    for day, name in enumerate(week.split())
}
_EVERY_WEEK = re.compile(r"|-|all|both|every|each|weekly|any|a ?(?:[,/&+]|and)? ?b")
_DAY_WITH_WEEK = re.compile(
    r"(?:(?:week|wk) ?)?([ab12])[ :-]*([a-z]{3,})|([a-z]{3,}?)[ (-]*(?:(?:week|wk) ?)?([ab12])\)?"
)
_DATE_THEN_TIME = re.compile(r"(.*\d{4}.*?|\d+/\d+/\d\d),?[ T](\d\d?:\d\d.*)")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/-])(\d\d?)\2(\d{4}|\d\d)\b")
_NO_ROOM = re.compile(r"\W*|n/?a|none|tb[acd]", re.I)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_WHAT_IS_NEEDED = (
    "Give it a row for each lesson, under the headings Class, Day, Start and End, and perhaps Room and Week."
)


def text_sheets(text: str) -> dict[str, Rows]:
    """Split text at whichever delimiter brings out the most headings."""
    top = "\n".join(text.splitlines()[:HEADING_ROWS])
    delimiter = max(",;\t|", key=lambda mark: max((len(_columns(row)) for row in csv_rows(top, mark)), default=0))
    return {"": limited(csv_rows(text, delimiter))}


def read_table(sheets: dict[str, Rows], classes: ClassFinder, today: date) -> LessonListing:
    """Return the lessons that are not over. A row of a known class that cannot be read refuses the whole file."""
    listing, titles, faults = LessonListing(), set(), []
    meetings: dict[Lesson, set[date]] = defaultdict(set)
    found = {title: sheet for title, rows in sheets.items() if (sheet := _Sheet.find(title, rows, classes))}
    if not found:
        raise AttendError("It has no headings for a class, a day or date, and the times.", _WHAT_IS_NEEDED)
    listing.left_out += [f"The sheet “{t}” has no table of lessons." for t in sheets if t not in found and sheets[t]]
    for sheet in found.values():
        listing.notes += [note for note in sheet.notes() if note not in listing.notes]
        for number, row in sheet.rows.items():
            if title := sheet.title_of(row):
                titles.add(title)
            try:
                lesson = sheet.lesson(name, row) if (name := classes.find(title)) else None
                if not title and sheet.has_times(row):
                    listing.left_out.append(f"{sheet.place(number)} names no class.")
            except AttendError as error:
                faults.append((sheet.place(number), error))
            else:
                if lesson and lesson.one_off:
                    meetings[replace(lesson, dates=ALWAYS)].add(lesson.first_day)
                elif lesson and lesson.dates.last >= today:
                    listing.entries.append(lesson)
    listing.entries += as_series(meetings, today)
    if faults:
        (place, first), others = faults[0], [place for place, _ in faults[1:]]
        also = f" Also unreadable: {some_of(others)}." if others else ""
        raise AttendError(f"{place}: {first.cause}", first.remedy + also)
    classes.report(titles, listing)
    return listing


def _columns(row: list[str]) -> dict[int, tuple[str, int]]:
    """Return the meaning of each known heading, and its rank among the headings of that meaning."""
    keys = ("".join(name_key(re.sub(r"\(.*\)", "", heading[:60]))).rstrip("#") for heading in row)
    return {column: _MEANINGS[key] for column, key in enumerate(keys) if key in _MEANINGS}


@dataclass
class _Sheet:
    title: str
    headings: list[str]
    columns: dict[str, int]
    class_columns: tuple[int, ...]
    rows: dict[int, list[str]]
    """Those below the headings, by their numbers."""

    @classmethod
    def find(cls, title: str, rows: Rows, classes: ClassFinder) -> "_Sheet | None":
        for top, headings in enumerate(rows[:HEADING_ROWS], 1):
            ranked = sorted(_columns(headings).items(), key=lambda pair: pair[1])
            columns = {meaning: column for column, (meaning, _) in reversed(ranked)}
            if "class" in columns and ({"start", "time"} & columns.keys()):
                body = {n: [*map(tidy, row)] for n, row in enumerate(rows[top:], top + 1) if row and row != headings}
                named = [column for column, (meaning, _) in ranked if meaning == "class"][:5]
                # A class may be named by two columns, as Subject and Group. What fits most rows holds for all.
                choices = [*permutations(named, 2), *permutations(named, 1)]
                fits = {
                    choice: sum(
                        all(cell(row, column) for column in choice) and bool(classes.find(_joined(row, choice)))
                        for row in body.values()
                    )
                    for choice in choices
                }
                best = max(choices, key=fits.__getitem__) if any(fits.values()) else (named[0],)
                return cls(title, headings, columns, best, body)
        return None

    def __post_init__(self) -> None:
        dates = [self._cell(row, m) for row in self.rows.values() for m in ("date", "first", "last", "start", "end")]
        numeric = [found for text in dates if (found := _NUMERIC_DATE.match(text))]
        self._day_first = {part == 1 for found in numeric for part in (1, 3) if int(found[part]) > 12}
        weeks = {_bare_week(self._cell(row, "week")) for row in self.rows.values()}
        self._rotates = {"1", "2"} & weeks and not re.search(r"[03-9]|\d\d", " ".join(weeks))
        days = {self._cell(row, "day") for row in self.rows.values()} - {""}
        self._numbered_days = "1" in days and days <= set("12345")

    def notes(self) -> Iterator[str]:
        others = sorted(column for meaning, column in self.columns.items() if meaning != "class")
        named = " + ".join(self.headings[column] for column in self.class_columns)
        yield f"Columns used: {named} for the class, and {', '.join(self.headings[column] for column in others)}."
        if self._rotates:
            yield "Weeks 1 and 2 are read as weeks A and B, which take turns."
        if self._numbered_days:
            yield "Day 1 is read as Monday."

    def place(self, number: int) -> str:
        return f"Row {number}" + (self.title and f" of “{self.title}”")

    def title_of(self, row: list[str]) -> str:
        return _joined(row, self.class_columns)

    def has_times(self, row: list[str]) -> bool:
        return bool(self._cell(row, "start") or self._cell(row, "time"))

    def lesson(self, class_name: str, row: list[str]) -> Lesson | None:
        """Return the row's lesson, or None if it is marked as cancelled."""
        if CANCELLED.search(f"{self._cell(row, 'status')} {self.title_of(row)}"):
            return None
        dated, times = self._times(row)
        typed_day, typed_date = self._cell(row, "day"), self._cell(row, "date")
        if re.search(r"\d{4}|\d/\d+/\d", typed_day):
            typed_day, typed_date = "", typed_day
        days, week_of_day = self._days(typed_day)
        first, last = self._date(typed_date or self._cell(row, "first") or dated), self._date(self._cell(row, "last"))
        if first and (typed_date or not days or (dated and not last)):
            if last not in (None, first):
                raise AttendError("It runs over several days, and names no weekday.", "Add a Day column.")
            days, last = days or frozenset([first.weekday()]), first
        week, numbers = self._weeks(self._cell(row, "week") or week_of_day) if not first or first != last else ("", ())
        late, room = re.sub(r" ?min\w*", "", self._cell(row, "late")), self._cell(row, "room")
        if not re.fullmatch(r"|\d+(?:[.,]\d+)?", late):
            raise AttendError(f"“{late}” is not a late limit.", "Give it in minutes.")
        return Lesson(
            class_name,
            days,
            *parse_times(times),
            float(late.replace(",", ".")) if late else None,
            "" if _NO_ROOM.fullmatch(room) else room,
            week,
            frozenset(numbers),
            DateSpan(first or date.min, last or date.max),
        )

    def _cell(self, row: list[str], meaning: str) -> str:
        return cell(row, self.columns[meaning]).removeprefix("'") if meaning in self.columns else ""

    def _times(self, row: list[str]) -> tuple[str, str]:
        """Return the date that is written with the start, if any, and the start and the end as one text."""
        dated, start = _split_moment(self._cell(row, "start") or self._cell(row, "time"))
        end, length = _split_moment(self._cell(row, "end"))[1], _split_moment(self._cell(row, "length"))[1]
        if end or not length:
            return dated, f"{start}-{end}" if end else start
        found = re.fullmatch(r"(\d\d?):(\d\d)(?::00)?|(\d{2,3}) ?(?:m|mins?|minutes)?|(\d(?:\.\d+)?) ?h\w*", length)
        if not found:
            raise AttendError(f"“{length}” is not a length.", "Give it in minutes, or add an End column.")
        minutes = float(found[4] or found[1] or 0) * 60 + int(found[2] or found[3] or 0)
        starts = datetime.combine(date.min, parse_times(f"{start}-{start}")[0])
        return dated, f"{start}-{starts + timedelta(minutes=minutes):%H:%M}"

    def _days(self, typed: str) -> tuple[frozenset[int], str]:
        """Return the weekdays, and the week if it is written with the day. A sheet's title may give either."""
        title = folded(self.title)
        if self._numbered_days and typed:
            typed = DAY_NAMES[int(typed) - 1]
        typed = folded(typed or (title if len(title) > 2 and title in WEEKDAYS | _OTHER_DAY_NAMES else ""))
        week = found[1] if (found := re.search(r"\b(?:week|wk) ?([ab12])\b", title)) else ""
        if (found := _DAY_WITH_WEEK.fullmatch(typed)) and (found[2] or found[3]) in WEEKDAYS:
            typed, week = found[2] or found[3], found[1] or found[4]
        typed = re.sub(r"([a-z]+)(?:-feira)?", lambda word: _OTHER_DAY_NAMES.get(word[1], word[1]), typed)
        return parse_days(typed), {"1": "a", "2": "b"}.get(week, week)

    def _weeks(self, typed: str) -> tuple[str, frozenset[int]]:
        bare = _bare_week(typed)
        if self._rotates:
            bare = bare.replace("1", "a").replace("2", "b").replace("-", "")
        return ("", frozenset()) if _EVERY_WEEK.fullmatch(bare) else parse_weeks(bare)

    def _date(self, typed: str) -> date | None:
        """Read a date. The sheet's other dates may settle whether the day or the month comes first."""
        typed = _split_moment(typed)[0] or typed
        if re.fullmatch(r"[4-6]\d{4}", typed):
            return (_EXCEL_DAY_ZERO + timedelta(int(typed))).date()
        if (found := _NUMERIC_DATE.fullmatch(typed)) and len(self._day_first) == 1:
            day, month = (found[1], found[3]) if True in self._day_first else (found[3], found[1])
            with suppress(ValueError):
                return date(2000 + int(found[4]) % 100, int(month), int(day))
        return parse_date(typed) if typed else None


def _joined(row: list[str], columns: tuple[int, ...]) -> str:
    return " ".join(cell(row, column) for column in columns).strip()


def _bare_week(typed: str) -> str:
    return re.sub(r"weeks?|wks?|\bw(?=\d)", "", typed.lower()).strip()


def _split_moment(typed: str) -> tuple[str, str]:
    """Return a cell's date and its time. Spreadsheets keep a time as part of a day, which .xls files date in 1899."""
    if re.fullmatch(r"0[.,]\d{3,}|0[.,][5-7]5?", typed):
        return "", f"{_EXCEL_DAY_ZERO + timedelta(minutes=round(float(typed.replace(',', '.')) * 1440)):%H:%M}"
    if not (found := _DATE_THEN_TIME.fullmatch(typed)):
        return "", typed
    if re.search(r":\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)$", typed):
        with suppress(ValueError):
            local = datetime.fromisoformat(typed).astimezone()
            return str(local.date()), f"{local:%H:%M}"
    return "" if found[1].startswith(("1899", "1900", "1904")) else found[1], found[2]
