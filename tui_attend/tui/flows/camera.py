"""Choosing the camera, and aiming it."""

import asyncio

from tui_attend.actions import rooms
from tui_attend.actions.cameras import offer_trust
from tui_attend.errors import AttendError
from tui_attend.settings import save_settings
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import source_form
from tui_attend.vision.sources.address import Address, without_secrets
from tui_attend.vision.sources.cameras import plugged_in

_TYPED = "typed"


async def choose_camera(app: BaseApp, room: str = "") -> None:
    """Choose a room's camera, or by default the workspace's own."""
    current = (await app.do(rooms.read_rooms, app.workspace)).get(room, "") if room else app.state.settings.source
    found = await app.do(plugged_in)
    options = [Option(camera.source, camera.name, camera.source) for camera in found]
    if current not in ("0", "") and current not in (camera.source for camera in found):
        options.insert(0, Option(current, "The current source", without_secrets(current)))
    options.append(Option(_TYPED, "Type an address…", "RTSP, HTTP, ssh, a video file or a folder"))
    about = "" if found else "No USB camera is plugged in."
    while source := await app.ask(
        Choose(f"Camera of {room}" if room else "Camera", options, about=about, start=current)
    ):
        if source == _TYPED:
            kinds = "A network camera's address, or a video or a folder of photos."
            address = await app.ask(source_form("Camera", kinds, "rtsp://user:password@host/stream"))
        else:
            try:
                address = await app.do(Address.parse, source)
            except AttendError as error:  # such as a video that has gone since it was chosen
                await app.report(error)
                continue
        if address and await _aim(app, address):
            if room:
                await app.do(rooms.change_room, app.workspace, room, address.target)
            else:
                await app.do(save_settings, app.workspace.settings_file, source=address.target)
            app.say(f"The camera is {address.label}.")
            return


async def _aim(app: BaseApp, address: Address) -> bool:
    await app.do(__import__, "tui_attend.tui.screens.aiming")  # loads OpenCV
    from tui_attend.session.camera_memory import CameraMemory
    from tui_attend.tui.screens.aiming import Aiming

    await _offer_trust(app, address)
    screen = Aiming(app.workspace, address)
    accepted = await app.ask(screen)
    screen.feed.stop.set()
    await asyncio.wait([screen.feed.outcome], timeout=1)  # a session may want the camera next
    if accepted and screen.feed.latest:
        await app.do(CameraMemory(app.workspace, address).aim, screen.feed.latest.rotation)
    return bool(accepted)


async def _offer_trust(app: BaseApp, address: Address) -> None:
    try:
        offer = await app.do(offer_trust, address)
    except AttendError:  # it has no certificate, or is down, which the next screen says
        return
    if offer:
        question = Confirm("Trust this camera?", *offer.about.splitlines(), yes="Trust it")
        if await app.ask(question):
            await app.do(offer.accept)
