"""The manual leads nowhere that does not exist."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tui_attend.cli.root import cli

PROJECT = Path(__file__).parents[1]
PAGES = [*PROJECT.glob("*.md"), *sorted(PROJECT.glob("docs/**/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@each_page
def test_commands_and_their_options(page):
    code = "\n".join(re.findall(r"```.*?```|`[^`]+`", page.read_text(), re.DOTALL))
    for line in re.findall(r"(?:^`?|^\$ )tui-attend ([^`#|>\n]+)", code, re.MULTILINE):
        command, words = cli, shlex.split(line)
        while isinstance(command, click.Group) and words and words[0].islower() and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)} | {"--help"}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= known, line


def test_the_architecture_names_real_files():
    page = (PROJECT / "docs/architecture.md").read_text()
    names = re.findall(r"`([\w/]+\.py)`", page)
    assert names
    for name in names:
        assert any((PROJECT / "tui_attend").rglob(name)), name


@pytest.mark.slow
@pytest.mark.parametrize("module", sorted(set(re.findall(r"python -m (benchmarks\.\w+)", MANUAL))))
def test_benchmarks_start_and_know_their_options(module):
    done = subprocess.run([sys.executable, "-m", module, "--help"], cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    used = " ".join(re.findall(rf"python -m {module}\b([^`#\n]*)", MANUAL))
    assert set(re.findall(r"--[a-z-]+", used)) <= set(re.findall(r"--[a-z-]+", done.stdout))
