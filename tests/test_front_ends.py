"""What import-linter cannot see: the command line and the app reach the register only through actions."""

import re
from pathlib import Path

import pytest

import tui_attend


def openers(package):
    files = (Path(tui_attend.__file__).parent / package).rglob("*.py")
    return [file.name for file in files if re.search(r"\.register\(\)", file.read_text())]


@pytest.mark.parametrize("package", ["cli", "tui"])
def test_a_front_end_never_opens_the_register(package):
    assert "lookups.py" in openers("actions")
    assert openers(package) == []
