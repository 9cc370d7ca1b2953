"""Writing mail, and handing it to a server over verified TLS."""

import base64
import smtplib
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from tui_attend.errors import AttendError
from tui_attend.mail_server import MailServer
from tui_attend.settings import Settings
from tui_attend.text import EMAIL_ADDRESS, printable

TIMEOUT = 20.0
"""Seconds for which a server may be silent."""
_XLSX = "vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_POLICY = policy.SMTP.clone(cte_type="7bit")
_CLOSING = 421


class MessageRefused(AttendError):
    """One message was not taken. Others may be."""


def compose(subject: str, lines: Sequence[str], workbooks: Mapping[str, bytes] | None = None) -> bytes:
    """Write a plain-text message. Its addresses are added when it is sent."""
    message = EmailMessage(_POLICY)
    message["Subject"] = _header_text(subject)
    message["Date"] = formatdate(localtime=True)
    # It stays the same if the message has to be sent again, so that a mailbox can drop the second.
    message["Message-ID"] = make_msgid(domain="tui-attend.invalid")
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n".join(map(printable, lines)))
    for name, content in (workbooks or {}).items():
        message.add_attachment(content, "application", _XLSX, filename=_header_text(name))
    return message.as_bytes()


def _header_text(text: str) -> str:
    """Keep text literal in a header, where =?...?= would be decoded and could hold a line break."""
    return printable(text).replace("=?", "= ?")


class Connection:
    def __init__(self, smtp: smtplib.SMTP, sender: str) -> None:
        self._smtp, self._sender = smtp, sender

    def send(self, to: str, content: bytes) -> None:
        """Raises MessageRefused if the fault lies with this message or its address."""
        if not EMAIL_ADDRESS.fullmatch(to) or "=?" in to:
            raise MessageRefused(f"“{to}” is not an e-mail address.")
        message = message_from_bytes(content, policy=_POLICY)
        message["From"], message["To"] = self._sender, to
        try:
            self._smtp.send_message(message, self._sender, [to])
        except smtplib.SMTPNotSupportedError:
            raise MessageRefused(f"The mail server takes only ASCII addresses, which {to} is not.") from None
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
            code, said = (error.recipients[to] if isinstance(error, smtplib.SMTPRecipientsRefused) else error.args)[:2]
            if code == _CLOSING:
                raise smtplib.SMTPResponseException(code, said) from None
            raise MessageRefused(f"The mail server refused a message to {to}: {_reply(code, said)}.") from None


@contextmanager
def connect(settings: Settings) -> Iterator[Connection]:
    """Connect and log in. Any failure of the server, also in the block, raises AttendError."""
    if not (server := MailServer.parse(settings.mail_server)) or not settings.mail_from:
        raise AttendError("Mail is not set up.", "Set both `mail_server` and `mail_from`.")
    tls, failed = ssl.create_default_context(), f"Mail cannot be sent through {server}"
    try:
        with closing(
            smtplib.SMTP_SSL(server.host, server.port, timeout=TIMEOUT, context=tls)
            if server.scheme == "smtps"
            else smtplib.SMTP(server.host, server.port, timeout=TIMEOUT)
        ) as smtp:
            smtp.ehlo_or_helo_if_needed()
            is_offered = smtp.has_extn("starttls")
            if server.scheme == "smtp" and (not server.is_on_this_pc or (server.user and is_offered)):
                if not is_offered:
                    raise AttendError(f"{failed}: it offers no TLS.", "Use its port for STARTTLS, or smtps://.")
                smtp.starttls(context=tls)
            if server.user:
                _log_in(smtp, server)
            yield Connection(smtp, settings.mail_from)
            with suppress(OSError):
                smtp.quit()
    except smtplib.SMTPAuthenticationError:  # its reply may repeat what it was given
        raise AttendError(f"{failed}: it refused the login.", "Correct the login in `mail_server`.") from None
    except ssl.SSLCertVerificationError as error:
        cause = f"{failed}: its certificate is not trusted ({error.verify_message.rstrip('.')})."
        raise AttendError(cause, "Use the name on the certificate, and add its authority to this PC's.") from None
    except smtplib.SMTPResponseException as error:
        cause = f"{failed}: it said {_reply(error.smtp_code, error.smtp_error)}."
        raise AttendError(cause, "Check `mail_server` and `mail_from`.") from None
    except (OSError, UnicodeError) as error:
        why = getattr(error, "strerror", None) or str(error)
        raise AttendError(f"{failed}: {why.rstrip('.')}.", "Check `mail_server` and the network.") from None


def _log_in(smtp: smtplib.SMTP, server: MailServer) -> None:
    if (login := f"\0{server.user}\0{server.password}").isascii():
        smtp.login(server.user, server.password)
        return
    smtp.ehlo_or_helo_if_needed()  # smtplib's own login takes only ASCII
    code, said = smtp.docmd("AUTH", f"PLAIN {base64.b64encode(login.encode()).decode()}")
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, said)


def _reply(code: int, said: bytes | str) -> str:
    return printable(f"{code} {said.decode(errors='replace') if isinstance(said, bytes) else said}")[:200].rstrip(".")
