"""Reading an RTSP or HTTP camera, and finding out why one cannot be read."""

import re
import socket
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from tui_attend.errors import AttendError
from tui_attend.vision.sources import certificates
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.decoding import Decoder, Packet
from tui_attend.vision.sources.frame import OPEN_TIMEOUT, READ_TIMEOUT, Fault, Refused

QUICK_START = {"analyzeduration": "200000", "fpsprobesize": "0"}
"""FFmpeg would study a stream for 5 s, or until its first key frame."""


def network_packets(address: Address) -> Generator[Packet, None, None]:
    """Packets until the camera fails, which raises AttendError. FFmpeg's own errors quote the password."""
    options = QUICK_START | {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
    options |= certificates.tls_options(address)
    try:
        container = av.open(
            address.target, container_options=options, timeout=(OPEN_TIMEOUT, READ_TIMEOUT), metadata_errors="replace"
        )
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        raise _why_refused(address) from None
    except av.FFmpegError:
        if address.encrypted and (error := certificates.why_untrusted(address)):
            raise error from None
    else:
        with container:
            yield from stream_packets(container)
    raise no_picture(address)


def stream_packets(container: InputContainer) -> Iterator[Packet]:
    """The video's packets, until the stream ends or stalls."""
    if not container.streams.video or not container.streams.video[0].codec_context:
        return
    stream = container.streams.video[0]
    decoder, asked = Decoder(stream), time.monotonic()
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            # After a time-out FFmpeg hands over what it had held back as if it were new.
            if time.monotonic() - asked >= READ_TIMEOUT:
                return
            if packet.size:
                yield Packet(packet, decoder, decoder.stamp(packet))
            asked = time.monotonic()


def no_picture(address: Address) -> AttendError:
    return AttendError(f"No picture came from {address.label}.", "Check the address, the camera and the network.")


def _why_refused(address: Address) -> Refused:
    if re.search(rb"(?im)^www-authenticate:.*algorithm=\"?SHA-", _challenge(address)):
        return Refused(
            Fault.DIGEST,
            f"{address.label} asks for a SHA-256 digest login, which tui-attend cannot give.",
            "In the camera's security settings, set the RTSP and web digest algorithm to MD5.",
        )
    return Refused(
        Fault.PASSWORD,
        f"The password was refused by {address.label}.",
        "Check the user name and password in the address. A camera may lock you out after five wrong tries.",
    )


def _challenge(address: Address) -> bytes:
    """The head of the camera's answer to a request with no login, which it does not count as a wrong try."""
    url = urlsplit(address.target)
    host, path = url.netloc.rpartition("@")[2], url.path or "/"
    if url.scheme.startswith("rtsp"):
        request = f"DESCRIBE {url.scheme}://{host}{path} RTSP/1.0\r\nCSeq: 1\r\n\r\n"
    else:
        request = f"GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n"
    answer = b""
    with suppress(OSError, ValueError):
        if address.encrypted:
            connection: socket.socket = certificates.connect(address, certificates.trusting_context(address))
        else:
            connection = socket.create_connection(address.endpoint, READ_TIMEOUT)
        with connection:
            connection.sendall(request.encode())
            while b"\r\n\r\n" not in answer and len(answer) < 8192 and (more := connection.recv(4096)):
                answer += more
    return answer
