"""Work that is under way when a workspace is moved must leave nothing at the old path."""

import pytest

from tests.support import past_session
from tui_attend.reports import publishing
from tui_attend.training.cache import SampleCache


def test_a_workbook_that_was_due_is_postponed(lab, tmp_path, monkeypatch):
    session = past_session(lab, 1.7e9, {"006": 5})
    monkeypatch.setattr(publishing, "workbooks_in", lambda _: lab.root.rename(tmp_path / "moved") and [])
    with pytest.raises(publishing.Postponed):
        publishing.write_day(lab, "lab", session.day)
    assert not lab.root.exists()


def test_no_cache_is_begun(lab, tmp_path):
    lab.root.rename(tmp_path / "moved")
    with pytest.raises(FileNotFoundError):
        SampleCache(lab.cache / "lbph-1")
    assert not lab.root.exists()
