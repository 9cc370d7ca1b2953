"""Real network cameras on loopback."""

import itertools
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from tests.support import enrolment_photos
from tui_attend.demo.doorway import Arrival, film


@cache
def jpegs(person):
    """A few seconds of one person at the door, of the empty doorway (None), or of a covered lens ("dark").

    It shows their enrolment photos, so that tests of sessions do not hang on how good an engine is.
    """
    if person == "dark":
        frames = np.random.default_rng(0).integers(0, 6, (4, 480, 640, 3), np.uint8)
    else:
        frames = film([Arrival(enrolment_photos(person)[:3], 0)] if person else [], 3 if person else 0.6)
    encoded = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in frames]
    return encoded + encoded[-2:0:-1]


class HttpCamera:
    """An MJPEG camera whose scene a test can change."""

    def __init__(self, tls=None):
        self.frames, self.stalled = jpegs(None), False
        self._closed = False
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                with suppress(OSError):
                    for number in itertools.takewhile(lambda _: not camera._closed, itertools.count()):
                        frames = camera.frames
                        jpeg = frames[number % len(frames)]
                        if not camera.stalled:
                            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                            self.wfile.write(head.encode() + jpeg + b"\r\n")
                        time.sleep(1 / 12)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}/video"

    def show(self, person):
        self.frames = jpegs(person)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed = True
        self._server.shutdown()
        self._server.server_close()
