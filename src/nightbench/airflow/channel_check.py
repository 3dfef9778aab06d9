"""Tries a suite's channels as a task would. `nightbench check` runs this as a program, which keeps Airflow out of it.

The request is JSON on standard input. The answer goes to a file that it names, since Airflow logs to both streams.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import cast

from airflow.sdk import Connection, Context
from airflow.sdk.exceptions import AirflowNotFoundException
from jinja2 import UndefinedError

from nightbench.airflow.notifiers import channels_of, named_notifier, webhook_of
from nightbench.backends.checks import Check
from nightbench.errors import NightbenchError
from nightbench.steps.judging.notify import Message, require_url
from nightbench.suite.verdicts import Channel

_URL = "https://hooks.slack.com/services/..."


def check_channel(channel: Channel, suite: str, send: bool) -> Iterator[Check]:
    ((name, post),) = channels_of([channel], (), cast(Context, {}), channel.send[0]).items()
    try:
        yield Check("channel", True, f"the {name} {_look_up(channel)}")
    except Exception as error:  # whatever a notifier's module raises
        yield Check("channel", False, f"the {name}: {_cause(error)}{_line_for(channel)}")
        if send:
            yield Check("message", None, f"not sent to the {name}, since the channel check failed")
        return
    title = f"{suite}: a test message"
    text = f"{title}\nThis channel works. It was tried by: nightbench check {suite} --notify"
    try:
        if send:
            post(Message("test", suite, None, title, f"{text}\n", ""))
            yield Check("message", True, f"the {name} took a test message")
    except UndefinedError as error:
        yield Check("message", None, f"not sent to the {name}, whose template needs a real run: {error}")
    except Exception as error:
        yield Check("message", False, f"the {name} took no test message: {_cause(error)}{_line_for(channel)}")


def _look_up(channel: Channel) -> str:
    if not channel.notifier:
        require_url(webhook_of(channel)[0])
        return "holds a webhook's URL"
    named_notifier(channel)
    for key, value in channel.arguments.items():
        if key.endswith("conn_id") and isinstance(value, str) and "{{" not in value:
            try:
                Connection.get(value)
            except AirflowNotFoundException:
                remedy = f"add the line `AIRFLOW_CONN_{value.upper()}=URI` to nightbench.env"
                raise NightbenchError(f'there is no connection "{value}"; {remedy}') from None
    return "takes its arguments"


def _cause(error: Exception) -> str:
    """Another's error may quote an address, and this may end up in a CI job's log."""
    return str(error) if isinstance(error, NightbenchError) else f"it raised {type(error).__name__}"


def _line_for(channel: Channel) -> str:
    if channel.notifier:
        return ""
    if channel.variable:
        line = f"AIRFLOW_VAR_{channel.variable.upper()}={_URL}"
    else:
        value = json.dumps({"conn_type": "http", "password": _URL})
        line = f"AIRFLOW_CONN_{str(channel.connection).upper()}='{value}'"
    return f"; in nightbench.env, its line would be `{line}`"


def main() -> None:
    asked = json.load(sys.stdin)
    with Path(asked["answers"]).open("w") as answers:
        for given in asked["channels"]:
            for each in check_channel(Channel.model_validate(given), asked["suite"], asked["send"]):
                print(json.dumps(asdict(each)), file=answers, flush=True)


if __name__ == "__main__":
    main()
