"""Real Airflow connections and notifiers, with no Airflow running."""

import pytest

from nightbench.errors import NightbenchError
from nightbench.steps.judging.notify import Message
from nightbench.suite.verdicts import Channel

pytestmark = pytest.mark.slow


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
    from airflow.sdk import Connection

    from nightbench.airflow.notifiers import url_of

    connection = (
        Connection.from_uri(fields["uri"], "hook")
        if "uri" in fields
        else Connection(conn_id="hook", **fields)
    )
    assert url_of(connection) == "https://chat.invalid/services/T/B"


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
