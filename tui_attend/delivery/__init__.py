"""Telling the right people: sheets for teachers, the day for the office, and alerts for the admin."""
