"""Settings that OpenCV, FFmpeg, OpenBLAS and JAX read from the environment as they load."""

import os


def configure_native_libraries() -> None:
    """Call before importing any of them."""
    # On pictures this small their thread pools spin more than they work. Training spreads whole photos instead.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    os.environ["PJRT_NPROC"] = "1"  # JAX's, so that a network in training leaves a core to the camera
    os.environ["JAX_PLATFORMS"] = "cpu"
    # Their messages scribble over the app, and may quote a camera's address.
    os.environ["OPENCV_LOG_LEVEL"] = "SILENT"
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    # A USB camera that hangs ignores OpenCV's other time-outs, and would hold its reader for 10 s.
    os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = "5"
    # FFmpeg would send a camera's password to this proxy. It reads only the lower-case name; downloads read either.
    if proxy := os.environ.pop("http_proxy", None):
        os.environ["HTTP_PROXY"] = proxy
