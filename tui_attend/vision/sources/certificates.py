"""Which certificates an encrypted camera may show: those that the PC trusts, or the one that the admin did."""

import hashlib
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tui_attend.errors import AttendError
from tui_attend.files import private_folder, write_atomically
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import READ_TIMEOUT, Fault, Refused

_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
"""Where Debian, Fedora and SUSE keep theirs. A Python that was built elsewhere does not know."""


@dataclass(frozen=True)
class Certificate:
    pem: str
    name: str
    """The host that it was made out to, which for a camera's own is seldom the one in its address."""

    @property
    def fingerprint(self) -> str:
        """SHA-256, as a browser shows it."""
        return hashlib.sha256(ssl.PEM_cert_to_DER_cert(self.pem)).digest().hex(":").upper()


def tls_options(address: Address) -> dict[str, str]:
    """FFmpeg's options for checking the camera's certificate."""
    if address.encrypted and (pinned := _pin_file(address)).exists():
        return {"tls_verify": "1", "ca_file": str(pinned), "verifyhost": pinned.read_text().partition("\n")[0]}
    bundles = [path for path in (ssl.get_default_verify_paths().cafile, *_BUNDLES) if path and Path(path).exists()]
    return {"tls_verify": "1"} | ({"ca_file": bundles[0]} if bundles else {})


def trusting_context(address: Address) -> ssl.SSLContext:
    """Trusts what FFmpeg is told to."""
    options = tls_options(address)
    context = _context(cafile=options.get("ca_file"))
    context.check_hostname = "verifyhost" not in options
    return context


def connect(address: Address, context: ssl.SSLContext) -> ssl.SSLSocket:
    with socket.create_connection(address.endpoint, READ_TIMEOUT) as plain:
        return context.wrap_socket(plain, server_hostname=address.endpoint[0])


def why_untrusted(address: Address) -> Refused | None:
    """None unless the certificate is at fault. FFmpeg reports that as it does any broken connection."""
    try:
        connect(address, trusting_context(address)).close()
    except ssl.SSLCertVerificationError as error:
        why = "it is not the one that was trusted" if _pin_file(address).exists() else error.verify_message.rstrip(".")
        return Refused(
            Fault.CERTIFICATE,
            f"The certificate of {address.label} is not trusted: {why}.",
            f"If it is the camera's own, run `tui-attend trust {address.origin}`.",
        )
    except (OSError, ValueError):
        pass
    return None


def fetch_certificate(address: Address) -> Certificate:
    """The certificate that the camera shows now. No login is sent."""
    if not address.encrypted:
        raise AttendError(f"{address.label} has no certificate.", "Give an https:// or rtsps:// address.")
    try:
        pem = ssl.get_server_certificate(address.endpoint, timeout=READ_TIMEOUT)
        with connect(address, _context(cadata=pem)) as connection:  # only a verified certificate can be read
            fields: dict[str, Any] = connection.getpeercert() or {}
    except ssl.SSLCertVerificationError as error:
        raise AttendError(
            f"The certificate of {address.label} cannot be used: {error.verify_message}.",
            "Set the camera's clock, and create a new certificate in its security settings.",
        ) from None
    except (OSError, ValueError) as error:
        raise AttendError(
            f"No certificate came from {address.label}: {error}.", "Check the address, the camera and the network."
        ) from None
    names = [name for kind, name in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    names += [name for part in fields["subject"] for kind, name in part if kind == "commonName"]
    if not names or not names[0].isprintable():
        raise AttendError(
            f"The certificate of {address.label} names no host.", "Create a new one in the camera's security settings."
        )
    return Certificate(pem, names[0])


def pin_certificate(address: Address, certificate: Certificate) -> None:
    """From now on accept this certificate from this host and port, and no other."""
    private_folder(_pin_file(address).parent)
    write_atomically(_pin_file(address), f"{certificate.name}\n{certificate.pem}".encode())


def _context(cafile: str | None = None, cadata: str | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=cafile, cadata=cadata)
    context.check_hostname = False
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN  # and not strict: few cameras' certificates would pass
    return context


def _pin_file(address: Address) -> Path:
    """Outside the workspace, as ssh's known hosts are, since two workspaces may name one camera."""
    import platformdirs

    host, port = address.endpoint
    return platformdirs.user_data_path("tui-attend") / "certificates" / f"{quote(host, safe='')}-{port}.pem"
