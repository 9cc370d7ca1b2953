"""The addresses of mail servers, as the admin types them."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

# The login runs to the last @, since a user name is often an e-mail address and a password may hold anything.
_SERVER = re.compile(r"(?is)(smtps?)://(?:([^:]*):(.*)@)?(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*)(?::([0-9]{1,5}))?/?")
_PORTS = {"smtp": 587, "smtps": 465}


@dataclass(frozen=True)
class MailServer:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)

    @classmethod
    def parse(cls, typed: str) -> "MailServer | None":
        if not (parts := _SERVER.fullmatch(typed.strip())):
            return None
        scheme, user, password, host, port = parts.groups("")
        number = int(port or _PORTS[scheme.lower()])
        server = cls(scheme.lower(), host.strip("[]"), number, unquote(user), unquote(password))
        return server if 0 < number < 65536 else None

    @property
    def is_on_this_pc(self) -> bool:
        return self.host in ("127.0.0.1", "::1")

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"
