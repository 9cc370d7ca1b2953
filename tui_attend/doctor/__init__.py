"""Checking that this PC can take attendance, and saying what to do where it cannot."""
