import subprocess

from tests.support import COMMAND, STUDENTS
from tui_attend.people.rosters.sync import save_roster

SCRIPT = """
eval "$("$0" completion bash)"
COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
_tui_attend_completion "$0"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def complete(*words):
    done = subprocess.run(["bash", "-c", SCRIPT, COMMAND, *map(str, words)], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def test_bash_completes_commands_and_class_names_as_text(workspace):
    save_roster(workspace, "Art $(9)", STUDENTS)
    assert complete("se") == ["settings", "session", "serve", "service"]
    assert complete("-w", workspace.root, "register", "a") == ["'Art $(9)'"]


def test_completing_changes_nothing(workspace):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in workspace.root.rglob("*")}

    save_roster(workspace, "lab", STUDENTS)
    (workspace.faces / "Amir Haddad").mkdir()
    (workspace.rosters / "lab.csv").write_text("id,name,Consent\n006,Amir Hadad,yes\n")
    before = files()
    assert complete("-w", workspace.root, "register", "l") == ["lab"]
    assert files() == before
