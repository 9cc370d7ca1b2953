"""The model files: where they live, and fetching or installing them."""

import os
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import SHARED_FILE, write_atomically
from tui_attend.progress import Progress
from tui_attend.vision.engine_specs import ENGINES, MINIFASNET, SFACE, YUNET, ModelFile, require_engine

STALL = 10.0
"""Seconds of silence from the hub before giving up."""
HOW_TO_GET_THEM = "Run `tui-attend models` when online, or `tui-attend models --from DIR` with a copy of the files."


FILES = (YUNET, SFACE, MINIFASNET)
"""Those that are needed come first, so that a failure to get the others leaves them in place."""


def models_folder() -> Path:
    if named := os.environ.get("TUI_ATTEND_MODELS"):
        return Path(named).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("tui-attend") / "models"


def missing_models() -> list[ModelFile]:
    """The model files that are absent or damaged."""
    return [file for file in FILES if not file.is_in(models_folder())]


def lacks_needed_models() -> bool:
    return any(file != MINIFASNET for file in missing_models())


def liveness_warning() -> str | None:
    """What to tell the admin of a PC that has no liveness model."""
    if MINIFASNET.is_in(models_folder()):
        return None
    return (
        f"The liveness model {MINIFASNET.name} is missing or damaged, so a photo held up to the camera may be marked."
    )


def require_models(engine: str) -> None:
    """Raises AttendError unless the engine has all that it needs to run."""
    require_engine(engine)
    if missing := [file for file in ENGINES[engine].models if not file.is_in(models_folder())]:
        raise AttendError(f"{models_folder() / missing[0].name} is missing or damaged.", HOW_TO_GET_THEM)


def install_models(source: Path) -> None:
    """Copy the files from a folder, for a PC with no network."""
    for file in missing_models():
        if not file.is_in(source):
            raise AttendError(
                f"{source / file.name} is missing, or is not the expected file.",
                f"Download it from https://huggingface.co/{file.repository} on another computer.",
            )
        _keep(file, (source / file.name).read_bytes())


def download_models(progress: Progress) -> None:
    missing = missing_models()
    if missing and os.environ.get("TUI_ATTEND_MODELS"):
        raise AttendError(
            f"{models_folder()} lacks {missing[0].name}, and nothing is downloaded while TUI_ATTEND_MODELS is set.",
            "Unset it and run `tui-attend models`, or run `tui-attend models --from DIR` with a copy of the files.",
        )
    total, done = sum(file.size for file in missing), 0
    for file in missing:
        content = bytearray()
        chunks: SimpleQueue[bytes | Exception | None] = SimpleQueue()
        # On a thread, because a name look-up on a dead network ignores every time-out.
        threading.Thread(target=_fetch, args=(file, chunks), daemon=True).start()
        while chunk := _next_chunk(file, chunks):
            content += chunk
            progress(done + min(len(content), file.size), total)
        if not file.matches(bytes(content)):
            raise AttendError(f"The download of {file.name} is not the expected file (SHA-256).", HOW_TO_GET_THEM)
        _keep(file, bytes(content))
        done += file.size


def _fetch(file: ModelFile, chunks: SimpleQueue[bytes | Exception | None]) -> None:
    import ssl
    import urllib.request

    class Redirects(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *request: Any) -> urllib.request.Request | None:
            chunks.put(None)
            return super().redirect_request(*request)

    # Schools inspect TLS with certificates that Python rejects. Nothing private is sent, and the hashes are pinned.
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    opener = urllib.request.build_opener(Redirects, urllib.request.HTTPSHandler(context=tls))
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    try:
        with opener.open(f"{hub}/{file.repository}/resolve/main/{file.name}", timeout=STALL) as response:
            received = 0
            while received <= file.size and (chunk := response.read1(1 << 16)):
                received += len(chunk)
                chunks.put(chunk)
        chunks.put(b"")
    except Exception as error:
        chunks.put(error)


def _next_chunk(file: ModelFile, chunks: SimpleQueue[bytes | Exception | None]) -> bytes:
    try:
        while (chunk := chunks.get(timeout=STALL)) is None:
            pass  # a redirect, which is an answer
    except Empty:
        chunk = TimeoutError("no answer")
    if isinstance(chunk, Exception):
        why = getattr(chunk, "reason", chunk)
        raise AttendError(f"{file.name} could not be fetched from Hugging Face: {why}.", HOW_TO_GET_THEM)
    return chunk


def _keep(file: ModelFile, content: bytes) -> None:
    models_folder().mkdir(parents=True, exist_ok=True)
    write_atomically(models_folder() / file.name, content, SHARED_FILE)
