import pytest

from tui_attend.errors import AttendError
from tui_attend.tui.commands import declared
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.home import VIEWS
from tui_attend.tui.remedies import KEYS


@pytest.mark.parametrize(
    ("remedy", "shown"),
    [
        ("Run `tui-attend backup FOLDER`, with a folder.", "Press 7 then b, with a folder."),
        ("`tui-attend backup-key` shows it.", "Key y in view 7 shows it."),
        ("Add it with `tui-attend roster import FILE --class NAME`.", "Add it with key i in view 2."),
        ("Give it one with `tui-attend room change 'Lab 1' --source SOURCE`.", "Give it one with key v in view 1."),
        ("Run `tui-attend models --from DIR`.", "Run `tui-attend models --from DIR`."),
        ("Run `tui-attend repair`.", "Run `tui-attend repair`."),
    ],
)
def test_an_error_names_the_keys_where_there_are_any(remedy, shown):
    assert Message.of(AttendError("It failed.", remedy)).text.plain.endswith(f"\n{shown}")


def test_every_key_that_a_remedy_names_exists():
    for view, key in KEYS.values():
        assert not key or any(key in command.keys for command in declared(VIEWS[int(view) - 1])), (view, key)
