"""Runs the networks on ONNX Runtime, in the faster forms that `rewriting` gives them.

A rewritten network is kept in the user's cache folder, since the models' own folder may be read-only.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from numpy.typing import NDArray

from tui_attend.errors import AttendError
from tui_attend.files import write_atomically
from tui_attend.vision.faces import Image
from tui_attend.vision.models import FILES, HOW_TO_GET_THEM

RECIPE = Path(__file__).with_name("rewriting.py")  # a change to it outdates the cache
DIGEST = hashlib.sha256().digest_size


class Network:
    def __init__(self, model: Path) -> None:
        network = _rewritten(model)
        # Unless this is set before it loads, ONNX Runtime keeps a device ID and reports to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin more than they work
        options.log_severity_level = 4  # its messages would scribble over the app
        options.enable_mem_pattern = False  # it would keep a plan for each size of picture
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(network, options, providers, enable_fallback=False)

    def run(self, image: Image) -> list[NDArray[Any]]:
        """The network's outputs for a BGR picture."""
        return list(self._session.run(None, {"image": image[None]}))


def cache_folder() -> Path:
    return platformdirs.user_cache_path("tui-attend") / "networks"


def _rewritten(model: Path) -> bytes:
    """From the cache if it is there and whole. A cache that cannot be written costs only time.

    Only a whole model is ever rewritten, so the model is not read again to vouch for its cache.
    """
    with suppress(OSError), _cached(model).open("rb", buffering=0) as file:
        digest, network = file.read(DIGEST), file.read()
        if hashlib.sha256(network).digest() == digest and model.exists():
            return network
    network = _rewrite(model)
    # The others too, so that none of them holds up the first face of a lesson.
    for other in (model.with_name(each.name) for each in FILES):
        with suppress(OSError, AttendError):
            if _cached(model).exists() and not _cached(other).exists():
                _rewrite(other)
    return network


def _cached(model: Path) -> Path:
    return cache_folder() / f"{model.stem}.{hashlib.sha256(RECIPE.read_bytes()).hexdigest()[:12]}"


def _rewrite(model: Path) -> bytes:
    published = _read(model)
    from tui_attend.vision.engines.rewriting import rewrite

    network = rewrite(model.name, published)
    with suppress(OSError, AttendError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        write_atomically(_cached(model), hashlib.sha256(network).digest() + network)
    return network


def _read(model: Path) -> bytes:
    with suppress(OSError):
        content = model.read_bytes()
        # A file with damaged weights loads as well as a whole one, and then gives wrong answers.
        if any(file.matches(content) for file in FILES if file.name == model.name):
            return content
    raise AttendError(f"The face model {model} is missing or damaged.", HOW_TO_GET_THEM)
