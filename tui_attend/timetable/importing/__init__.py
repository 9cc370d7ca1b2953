"""Importing a timetable from an iCalendar file or a table of lessons."""
