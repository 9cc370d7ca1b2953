from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mail import MailHost, certificate
from tests.support import invoke
from tui_attend.errors import AttendError
from tui_attend.mail_server import MailServer
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")
USER, PASSWORD = "lee@school.example", "hunter2 /?#@:"


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"))


def send_test(workspace, url):
    save_settings(workspace.settings_file, mail_server=url, mail_from="register@school.example")
    return invoke(workspace, "mail", "test", "lee@school.example")


@pytest.mark.parametrize(("scheme", "password"), [("smtp", PASSWORD), ("smtps", PASSWORD), ("smtp", "pässwort")])
def test_the_login_goes_only_over_verified_tls(workspace, tls, monkeypatch, scheme, password):
    options = {"tls_context": tls[1], "require_starttls": True}
    options = options if scheme == "smtp" else {"ssl_context": tls[1], "auth_require_tls": False}
    with MailHost((USER.encode(), password.encode()), **options) as host:
        url = f"{scheme}://{USER}:{password}@localhost:{host.port}"
        with pytest.raises(AttendError, match="not trusted"):
            send_test(workspace, url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tls[0]))
        with pytest.raises(AttendError, match="not trusted"):
            send_test(workspace, url.replace("localhost", "127.0.0.1"))
        with pytest.raises(AttendError, match="refused the login") as refusal:
            send_test(workspace, url.replace(password, "hunter3"))
        assert "hunter" not in str(refusal.value)
        assert not host.messages
        send_test(workspace, url)
        assert host.take() == [("lee@school.example", "tui-attend: This is a test")]


def test_any_other_host_must_offer_tls(workspace, host):
    with pytest.raises(AttendError, match="offers no TLS"):
        send_test(workspace, f"smtp://localhost:{host.port}")
    assert not host.messages


@given(st.text(st.characters(exclude_characters="%", codec="utf-8"), min_size=1))
def test_a_password_may_hold_anything(password):
    server = MailServer.parse(f"smtp://{USER}:{password}@mail.example")
    assert (server.user, server.password, str(server)) == (USER, password, "smtp://mail.example:587")


@pytest.mark.parametrize("typed", ["lee:hunter2@host", "smtp://lee:hunter2", "imap://lee:hunter2@host", "smtp://h:0"])
def test_a_slip_is_refused_without_being_shown(workspace, typed):
    with pytest.raises(AttendError, match="smtp://user") as refusal:
        invoke(workspace, "settings", "mail_server", typed)
    assert "hunter2" not in str(refusal.value)


def test_secrets_are_in_no_listing_or_backup_and_a_restore_brings_in_no_destination(workspace, tmp_path):
    server, command = f"smtp://{USER}:{PASSWORD}@localhost:2525", "notify --token hunter2"
    save_settings(workspace.settings_file, mail_server=server, mail_from=USER, alert_command=command)
    assert "hunter2" not in invoke(workspace, "settings")
    (stick := tmp_path / "stick").mkdir()
    backup = invoke(workspace, "backup", stick).strip()
    with ZipFile(backup) as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    invoke(workspace, "settings", "alert_command", "")
    assert "`alert_command` setting, notify …, was not restored" in invoke(workspace, "restore", backup)
    assert (workspace.settings().mail_server, workspace.settings().alert_command) == (server, "")
    new = Workspace(tmp_path / "new")
    assert "smtp://localhost:2525" in invoke(new, "restore", backup, "--key-file", workspace.backup_key_file)
    assert not new.settings().delivery_is_on
