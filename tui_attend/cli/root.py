"""The `tui-attend` command, and the list of its subcommands."""

from importlib import import_module
from pathlib import Path

import click

from tui_attend.workspace import Workspace

SECTIONS = {
    "Set up": {"setup": "demo init models cameras trust settings", "evaluate": "evaluate", "completion": "completion"},
    "People": {"classes": "class", "rosters": "roster new-year", "faces": "people enroll photos train identify"},
    "Attendance": {
        "sessions": "session status",
        "rooms": "room",
        "register": "register mark note left-early cover confirm undo history",
        "review": "review",
        "leave": "leave",
    },
    "Reports": {"reports": "report term totals csv moodle edits", "office": "day student school"},
    "Delivery": {"mail": "mail"},
    "Timetable": {"timetable": "timetable serve service"},
    "Privacy": {"privacy": "consent forget leavers export"},
    "Upkeep": {"upkeep": "doctor backup backup-key restore repair"},
}
"""The commands under each heading of the help, by their module in this package."""

_MODULES = {name: module for part in SECTIONS.values() for module, names in part.items() for name in names.split()}


class Sectioned(click.Group):
    """Imports only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # With all of them loaded, click can suggest the one that was meant.
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:
            members = vars(import_module(f"{__package__}.{_MODULES[name]}")).values()
            self.add_command(next(each for each in members if isinstance(each, click.Command) and each.name == name))
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, part in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in " ".join(part.values()).split()))
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(formatter.width - 15)) for c in commands])


@click.group(
    cls=Sectioned,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "-w",
    "--workspace",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    envvar="TUI_ATTEND_WORKSPACE",
    default=".",
    help="The workspace. Default: $TUI_ATTEND_WORKSPACE, else the current folder.",
)
@click.version_option(package_name="tui-attend")
@click.pass_context
def cli(context: click.Context, folder: Path) -> None:
    """Take class attendance by face. With no command, open the app."""
    context.obj = Workspace(folder.expanduser().absolute())
    context.obj.refuse_root()
    if context.invoked_subcommand is None:
        from tui_attend.tui.launch import run_app

        run_app(context.obj)
