"""A real pseudo-terminal, with a screen that can be read."""

import os
import re
import time
from contextlib import suppress

import pexpect
import pyte

IMAGE = re.compile(rb"\x1b[P_].*?(?:\x1b\\|\Z)", re.DOTALL)


class Terminal:
    def __init__(self, command, *words, size=(80, 24), **environment):
        self._unfinished = b""
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.received = bytearray()
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment
        self.process = pexpect.spawn(str(command), [*map(str, words)], env=environment, dimensions=size[::-1])
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def type(self, keys):
        self.process.send(keys)

    def read(self, seconds):
        """Return once something has come, or after `seconds`."""
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            data = self.process.read_nonblocking(1 << 20, seconds)
            self.received += data
            self._draw(data)
            return
        if self.process.eof():
            time.sleep(seconds)

    def sees(self, text, timeout=60):
        """The timeout only ends a failing test. It measures nothing."""
        self.until(lambda: text in self.text, f"never saw {text!r}", timeout)

    def until(self, condition, failure="it never happened", timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"{failure}:\n{self.text}"
            self.read(0.1)

    def time_until(self, keys, answer):
        """Seconds from typing to receiving `answer`, without the time that drawing it here takes."""
        data, began = b"", time.monotonic()
        self.type(keys)
        while answer not in data:
            assert time.monotonic() < began + 60, f"never received {answer!r}"
            data += self.process.read_nonblocking(1 << 20, 60)
        spent = time.monotonic() - began
        self.received += data
        self._draw(data)
        return spent

    def _draw(self, data):
        """pyte would print an image's bytes."""
        data = self._unfinished + data
        last = [*IMAGE.findall(data), b"\x1b" * data.endswith(b"\x1b")]
        self._unfinished = next(image for image in last if not image.endswith(b"\x1b\\"))
        self._stream.feed(IMAGE.sub(b"", data.removesuffix(self._unfinished)))

    def hang_up(self):
        self.process.ptyproc.fileobj.close()

    def exit_status(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.process.isalive():
            assert time.monotonic() < deadline, f"it never ended:\n{self.text}"
            time.sleep(0.02) if self.process.ptyproc.fileobj.closed else self.read(0.02)
        return self.process.exitstatus
