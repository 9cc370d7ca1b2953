"""Changing a setting, and the engine with what it needs."""

from functools import partial
from pathlib import Path

from tui_attend.actions import setup
from tui_attend.evaluation.plan import list_methods
from tui_attend.settings import FIELDS
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.form import Field, Form, typed_path
from tui_attend.tui.flows.camera import choose_camera

_LABELS = {
    "engine": "Recogniser",
    "source": "Camera",
    "late_after_minutes": "Late after (minutes)",
    "poses_needed": "Photos wanted of each",
    "require_consent": "Consent is required",
    "erase_leavers_after_days": "Erase leavers (days)",
    "reports_folder": "Workbooks folder",
    "low_attendance_percent": "Low attendance (%)",
    "bell": "Bell at each mark",
    "mail_from": "Mail comes from",
    "backups_kept": "Nightly backups kept",
}
YES_OR_NO = {"true": "yes", "false": "no"}


def setting_label(name: str) -> str:
    """What the app calls a setting. A name that reads well as it is needs no entry above."""
    return _LABELS.get(name) or name.replace("_", " ").replace("email", "e-mail").capitalize()


async def change_setting(app: BaseApp, name: str) -> None:
    value, about = getattr(app.state.settings, name), FIELDS[name].metadata["help"]
    save = partial(setup.change_setting, app.workspace, name)
    if name == "source":
        await choose_camera(app)
    elif name == "engine":
        methods = await app.do(list_methods)
        options = [
            Option(each.name, each.name, f"not installed: {each.about}" if each.lacks else each.about)
            for each in methods
        ]
        if engine := await app.ask(Choose(setting_label(name), options, start=value)):
            await use_engine(app, engine)
    elif isinstance(value, bool):
        options = [Option(*answer) for answer in YES_OR_NO.items()]
        if answer := await app.ask(Choose(setting_label(name), options, about=about, start=str(value).lower())):
            await app.do(save, answer)
    else:
        # A password is not shown, and stays as it is unless the text is changed.
        shown = setup.shown_setting(app.state.settings, name)
        form = Form(setting_label(name), [Field("Value", shown)], lambda text: text == shown or save(text), about=about)
        if await app.ask(form):
            await app.reread()


async def use_engine(app: BaseApp, engine: str) -> None:
    await app.do(setup.change_setting, app.workspace, "engine", engine)
    app.say(f"The engine is {engine}, from the next session on.")


async def get_models(app: BaseApp) -> None:
    options = [
        Option("hub", "Download them", "13 MB, from Hugging Face"),
        Option("folder", "Copy them from a folder", "for a PC with no network"),
    ]
    way = await app.ask(
        Choose("Face models", options, about="With them the sface engine is used, which misses far fewer faces.")
    )
    folder: Path | None = None
    if way == "folder":
        about = "The folder that holds the three .onnx files."
        folder = await app.ask(Form("Face models", [Field("Folder", path=True, needed=True)], typed_path, about=about))
    if way == "hub" or folder:
        await app.work(
            "Getting the face models", partial(setup.switch_to_sface, app.workspace, folder), cancellable=True
        )
        app.say("The engine is sface, from the next session on.")
