"""What `--server` says when the other end is not what it should be."""

import os
import socket
import ssl
import subprocess

import pytest

from nightbench.cli.server import TOKEN, server_at
from nightbench.errors import NightbenchError
from nightbench.stack.api import ApiError, NoPlugin
from tests.rigs.scripted_server import scripted_server

pytestmark = pytest.mark.slow

SECRET = "very.secret-token"
PAGE = "<!doctype html><title>Airflow</title>"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(TOKEN, SECRET)


def complaint(answer, method="GET"):
    with scripted_server(answer) as server, pytest.raises(ApiError) as raised:
        server_at(server.url).nightbench(method, "runs")
    return raised.value


def test_a_base_path_is_kept_and_the_token_is_sent(caplog):
    with scripted_server(lambda request: (200, {"items": []})) as server:
        assert server_at(f"{server.url}/team/airflow/").nightbench("GET", "runs") == {"items": []}
    [request] = server.requests
    assert request.path == "/team/airflow/nightbench/api/v1/runs"
    assert (request.headers["Authorization"], caplog.text) == (f"Bearer {SECRET}", "")


@pytest.mark.parametrize(
    ("url", "token", "said"),
    [
        ("127.0.0.1:8080", SECRET, "not a web address"),
        ("", SECRET, "not a web address"),
        (f"http://me:{SECRET}@127.0.0.1", SECRET, "holds a login"),
        ("http://127.0.0.1", " ", "needs a token"),
        ("http://127.0.0.1", f'{{"access_token":"{SECRET}"}}', "only the value"),
        ("http://127.0.0.1", f"{SECRET}\nsecond line", "only the value"),
    ],
)
def test_a_bad_address_or_token_is_refused_without_being_quoted(monkeypatch, url, token, said):
    monkeypatch.setenv(TOKEN, token)
    with pytest.raises(NightbenchError, match=said) as raised:
        server_at(url)
    assert SECRET not in str(raised.value)


def test_a_server_that_is_down_is_not_taken_for_the_embedded_stack():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ApiError, match=r"does not answer.*the address in --server\.$"):
            server_at(f"http://127.0.0.1:{deaf.getsockname()[1]}").get("dags")


@pytest.mark.parametrize(
    ("method", "unknown"),
    [("GET", (200, PAGE)), ("GET", (404, PAGE)), ("POST", (405, {"detail": "Method Not Allowed"}))],
)
def test_a_missing_plugin_is_told_from_a_wrong_address(method, unknown):
    def airflow(request):
        return (200, {"version": "3.3.2"}) if request.path == "/api/v2/version" else unknown

    missing, wrong = complaint(airflow, method), complaint(lambda request: unknown, method)
    assert isinstance(missing, NoPlugin)
    assert "plugin is missing" in str(missing)
    assert "is not the address of Airflow 3's API" in str(wrong)
    assert (wrong.status == 404, wrong.may_pass, "doctype" in str(wrong)) == (False, False, False)


@pytest.mark.parametrize(
    ("answer", "said", "may_pass"),
    [
        ((302, "", ("Location", "/sso/login?state=1")), "to /sso/login. If Airflow has moved", False),
        ((401, {"detail": "Token Expired"}), f"token in {TOKEN} (Token Expired); get a new one", False),
        ((403, {"detail": "Invalid JWT token"}), f"does not accept the token in {TOKEN}", False),
        ((403, {"detail": "This needs the permission"}), "This needs the permission", False),
        ((502, PAGE), "status 502: Bad Gateway, perhaps from a proxy", True),
        ((400, {"detail": f"\x1b]0;title\x07\x1b[2Jbad {SECRET}"}), "\ufffd]0;title\ufffdbad ***", False),
    ],
)
def test_a_refusal_names_its_cause(answer, said, may_pass):
    error = complaint(lambda request: answer)
    assert said in str(error)
    assert error.may_pass == may_pass


def test_the_environments_proxy_serves_other_machines_and_plain_http_is_warned_of(monkeypatch, caplog):
    with scripted_server(lambda request: (200, {})) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        server_at(proxy.url).get("dags")
        server_at("http://airflow.invalid").get("dags")
    assert [each.path for each in proxy.requests] == ["/api/v2/dags", "http://airflow.invalid/api/v2/dags"]
    assert caplog.messages == [
        "Warning: http://airflow.invalid is not https, so anyone on the way can read the token."
    ]


def test_a_certificate_is_trusted_only_through_the_environments_bundle(monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    making += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with scripted_server(lambda request: (200, {"dags": []}), tls) as server:
        with pytest.raises(ApiError, match=r"is not trusted.*SSL_CERT_FILE"):
            server_at(server.url).get("dags")
        assert server.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert server_at(server.url).get("dags") == {"dags": []}
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
        with pytest.raises(NightbenchError, match="SSL_CERT_FILE cannot be read"):
            server_at(server.url)
