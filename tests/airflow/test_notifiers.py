"""Real Airflow connections and notifiers, with no Airflow running."""

import json

import pytest

from nightbench.errors import NightbenchError
from nightbench.steps.judging.notify import Message
from nightbench.suite.verdicts import Channel
from tests.rigs.chat import chat_server

pytestmark = pytest.mark.slow

SLACK, DISCORD = "https://hooks.slack.com/services/T0/B0/x", "https://discord.com/api/webhooks/1/x"
ENDPOINT = json.dumps({"webhook_endpoint": "webhooks/1/x"})


def url_from(fields):
    from airflow.sdk import Connection

    from nightbench.airflow.notifiers import url_of

    uri = fields.get("uri")
    return url_of(Connection.from_uri(uri, "hook") if uri else Connection(conn_id="hook", **fields))


@pytest.fixture(autouse=True)
def airflow_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))


@pytest.mark.parametrize(
    "fields",
    [
        {"conn_type": "slackwebhook", "password": "https://chat.invalid/services/T/B"},
        {"conn_type": "http", "host": "https://chat.invalid/services/T/B"},
        {"conn_type": "http", "host": "https://chat.invalid/services/", "password": "/T/B"},
        {"conn_type": "slackwebhook", "schema": "https", "host": "chat.invalid/services", "password": "T/B"},
        {"uri": "https://chat.invalid/services/T/B"},
    ],
)
def test_a_connection_gives_its_url_however_it_is_written(fields):
    assert url_from(fields) == "https://chat.invalid/services/T/B"


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"conn_type": "slackwebhook", "password": "T0/B0/x\n"}, SLACK),
        ({"conn_type": "slackwebhook", "schema": "https", "password": "/T0/B0/x"}, SLACK),
        ({"conn_type": "generic", "password": "T0/B0/x"}, SLACK),
        ({"uri": "slackwebhook://:T0%2FB0%2Fx@/?timeout=42"}, SLACK),
        ({"conn_type": "discord", "host": "https://discord.com/api/", "extra": ENDPOINT}, DISCORD),
        ({"conn_type": "http", "host": "discord.com/api", "schema": "https", "extra": ENDPOINT}, DISCORD),
        ({"conn_type": "discord", "extra": ENDPOINT}, DISCORD),
        ({"uri": "discord://https://discord.com/api/?webhook_endpoint=webhooks%2F1%2Fx"}, DISCORD),
        ({"conn_type": "http", "host": "chat.invalid/hooks", "port": 81}, "http://chat.invalid:81/hooks"),
        ({"conn_type": "http", "host": "https://chat.invalid/x", "port": 81}, "https://chat.invalid:81/x"),
        ({"conn_type": "http", "host": "https://chat.invalid:82/x", "port": 81}, "https://chat.invalid:82/x"),
        ({"conn_type": "slackwebhook"}, None),
        ({"conn_type": "postgres", "password": "not-for-slack"}, None),
    ],
)
def test_the_providers_own_connections_give_their_urls(fields, url):
    """The URLs are only compared, and nothing is sent."""
    assert url_from(fields) == url


def test_a_token_of_slack_s_api_is_pointed_to_its_notifier():
    with pytest.raises(NightbenchError, match="SlackNotifier") as raised:
        url_from({"conn_type": "slack", "password": "xoxb-planted"})
    assert "planted" not in str(raised.value)


@pytest.mark.parametrize("key", ["proxy", "extra__slackwebhook__proxy"])
def test_a_message_goes_through_the_connection_s_proxy(monkeypatch, key):
    from nightbench.airflow.notifiers import channels_of

    monkeypatch.setenv("no_proxy", "")
    with chat_server() as chat, chat_server() as proxy:
        extra = {key: proxy.address, "timeout": "42"}
        fields = {"conn_type": "slackwebhook", "host": chat.address, "password": "T0/B0/x", "extra": extra}
        monkeypatch.setenv("AIRFLOW_CONN_HOOK", json.dumps(fields))
        [send] = channels_of([Channel(connection="hook")], [], {}).values()
        send(Message("regression", "suite", 1, "title", "words", "link"))
    assert (chat.posts, proxy.posts) == ([], [(f"{chat.address}/T0/B0/x", {"text": "words"})])


def test_a_notifier_is_rendered_afresh_for_each_message_and_text_stays_text():
    from airflow.sdk import BaseNotifier

    from nightbench.airflow.notifiers import channels_of

    said = []

    class Listener(BaseNotifier):
        template_fields = ("text",)
        text = "{{ nightbench.title }}"

        def notify(self, context):
            said.append(self.text)

    channels = channels_of([], [Listener(), Listener()], {})
    assert list(channels) == ["notifier Listener", "notifier Listener (2)"]
    for title in ("{{ 7 * 7 }}", "second"):
        channels["notifier Listener"](Message("regression", "suite", 1, title, "", ""))
    assert said == ["{{ 7 * 7 }}", "second"]


@pytest.mark.parametrize(
    ("path", "message"), [("json.Nope", "check its path"), ("json.loads", "not an Airflow notifier")]
)
def test_a_wrong_notifier_is_named(path, message):
    from nightbench.airflow.notifiers import channels_of

    [send] = channels_of([Channel(notifier=path)], [], {}).values()
    with pytest.raises(NightbenchError, match=message):
        send(Message("regression", "suite", 1, "", "", ""))


def test_a_channel_gets_only_what_it_asks_for_and_keeps_its_name():
    from nightbench.airflow.notifiers import channels_of

    named = [Channel(notifier="a.Mail", send="digest"), Channel(notifier="a.Mail")]
    named.append(Channel(variable="hook", send=["regressions", "digest"]))
    assert list(channels_of(named, [], {})) == ["notifier Mail (2)", "Variable hook"]
    assert list(channels_of(named, [], {}, "digest")) == ["notifier Mail", "Variable hook"]
