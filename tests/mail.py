"""A real SMTP server on loopback, and a hook that keeps what it is told."""

import json
import shlex
import socket
import ssl
import subprocess
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tui_attend.settings import save_settings


class MailHost:
    def __init__(self, login=None, **options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self.messages, self.refused = f"smtp://127.0.0.1:{self.port}", [], set()
        self._options, self._running = options, None
        if login:
            options["authenticator"] = lambda *args: AuthResult(success=tuple(args[-1]) == login, handled=False)

    def start(self):
        self._running = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **self._options)
        self._running.start()
        return self

    def stop(self, *_):
        if self._running:
            self._running.stop()
        self._running = None

    __enter__, __exit__ = start, stop

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        assert envelope.rcpt_tos == [message["To"]]
        self.messages.append(message)
        return "250 OK"

    def take(self):
        """The address and subject of each message since the last call."""
        taken, self.messages = self.messages, []
        return [(message["To"], message["Subject"]) for message in taken]


def certificate(folder):
    """Make one for localhost, and return its file and a server's context."""
    key, cert = folder / "key.pem", folder / "cert.pem"
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -days 2"
    more = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", cert]
    subprocess.run(["openssl", *words.split(), *more], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    return cert, context


def record_alerts(workspace):
    """Set the hook, and return a function that gives the alerts so far."""
    (path := workspace.root.parent / "alerts of the day").touch()
    save_settings(workspace.settings_file, alert_command=shlex.join(["tee", "-a", str(path)]))
    return lambda: [json.loads(line) for line in path.read_text().splitlines()]
