"""Changing a setting, and the engine with what it needs."""

from pathlib import Path

from tui_attend.actions.setup import switch_to_sface
from tui_attend.evaluation.plan import list_methods
from tui_attend.settings import FIELDS, parse_setting, save_settings
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.form import Field, Form, typed_path
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.vision.models import require_models


async def change_setting(app: BaseApp, name: str) -> None:
    value, file = getattr(app.state.settings, name), app.workspace.settings_file

    def save(typed: str) -> bool:
        save_settings(file, **{name: parse_setting(name, typed)})
        return True

    if name == "source":
        await choose_camera(app)
    elif name == "engine":
        methods = await app.do(list_methods)
        options = [
            Option(each.name, each.name, f"not installed: {each.about}" if each.lacks else each.about)
            for each in methods
        ]
        if engine := await app.ask(Choose("Engine", options, start=value)):
            await use_engine(app, engine)
    elif isinstance(value, bool):
        options = [Option("true", "true"), Option("false", "false")]
        if answer := await app.ask(
            Choose(name, options, about=FIELDS[name].metadata["help"], start=str(value).lower())
        ):
            await app.do(save, answer)
    elif await app.ask(Form(name, [Field("Value", str(value))], save, about=FIELDS[name].metadata["help"])):
        await app.reread()


async def use_engine(app: BaseApp, engine: str) -> None:
    await app.do(require_models, engine)
    await app.do(save_settings, app.workspace.settings_file, engine=engine)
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
            "Getting the face models",
            lambda progress: switch_to_sface(app.workspace, folder, progress),
            cancellable=True,
        )
        app.say("The engine is sface, from the next session on.")
