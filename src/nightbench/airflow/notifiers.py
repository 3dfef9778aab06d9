"""A suite's notification channels, made of Airflow's connections, Variables and notifiers."""

import copy
import importlib
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import Any, cast

from airflow.sdk import BaseNotifier, Connection, Context, Variable
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret
from psycopg2.extensions import connection as Database

from nightbench.errors import NightbenchError
from nightbench.run.record import Run
from nightbench.steps.judging.notify import Message, Send, post_to_webhook
from nightbench.suite.verdicts import Channel, Topic

log = logging.getLogger(__name__)

_SCHEMES = ("http", "https")
_SLACK, _DISCORD = "hooks.slack.com/services", "discord.com/api"
_SLACK_TOKEN = re.compile(r"/?T\w+/B\w+/\w+/?")


def channels_of(
    named: Sequence[Channel],
    notifiers: Sequence[BaseNotifier],
    context: Context,
    topic: Topic = "regressions",
) -> dict[str, Send]:
    """Those that want the topic, each named as among all. Nothing is looked up until there is something to send."""
    listed: list[tuple[str, Send]] = [
        (f"notifier {type(notifier).__name__}", partial(_call, notifier, context)) for notifier in notifiers
    ]
    for channel in named:
        if channel.notifier:
            listed.append(
                (f"notifier {channel.notifier.rpartition('.')[2]}", partial(_call_named, channel, context))
            )
        else:
            name = (
                f"connection {channel.connection}" if channel.connection else f"Variable {channel.variable}"
            )
            listed.append((name, partial(_post, channel)))
    wanted = [topic == "regressions"] * len(notifiers) + [topic in channel.send for channel in named]
    channels: dict[str, Send] = {}
    for place, (name, send) in enumerate(listed):
        before = [other for other, _ in listed[:place]].count(name)
        if wanted[place]:
            channels[f"{name} ({before + 1})" if before else name] = send
    return channels


def send_digests(run: Run, database: Database | None, context: Context) -> None:
    """For a task that comes after the run's verdict. `database` is None during an outage."""
    if database and (channels := channels_of(run.whole_suite.settings.notify, (), context, "digest")):
        from nightbench.pages.weekly import send_weekly

        send_weekly(run, database, channels, datetime.now(UTC))


def _call(notifier: BaseNotifier, context: Context, message: Message) -> None:
    # Rendering overwrites a notifier's templates, and adds to its context.
    copy.copy(notifier)(cast(Context, {**context, "nightbench": asdict(message)}))


def _call_named(channel: Channel, context: Context, message: Message) -> None:
    _call(named_notifier(channel), context, message)


def named_notifier(channel: Channel) -> BaseNotifier:
    module, _, name = (channel.notifier or "").rpartition(".")
    try:
        kind = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise NightbenchError(f"{error}; check its path, and install its provider") from None
    if not (isinstance(kind, type) and issubclass(kind, BaseNotifier)):
        raise NightbenchError(
            f"{channel.notifier} is not an Airflow notifier; name a subclass of BaseNotifier"
        )
    try:
        return kind(**channel.arguments)  # type: ignore[arg-type]
    except TypeError as error:
        raise NightbenchError(f"{error}; correct its arguments") from None


def _post(channel: Channel, message: Message) -> None:
    url, proxy, timeout_s = webhook_of(channel)
    post_to_webhook(url, message, proxy, timeout_s)


def webhook_of(channel: Channel) -> tuple[str, str | None, float]:
    """Its URL, its proxy and its time limit."""
    try:
        connection = Connection.get(channel.connection) if channel.connection else None
    except AirflowNotFoundException:
        raise NightbenchError("Airflow has no such connection; add it under Admin > Connections") from None
    url = url_of(connection) if connection else Variable.get(channel.variable or "", default=None)
    if not url:
        raise NightbenchError("Airflow holds no URL under that name; store the webhook's address there")
    mask_secret(url)
    proxy, timeout = (connection and _extra(connection, key) for key in ("proxy", "timeout"))
    if timeout and not re.fullmatch(r"\d+(\.\d+)?", str(timeout)):
        raise NightbenchError("the timeout in its extras is no number; give it in seconds")
    return url.strip(), proxy, float(timeout or 0)


def _extra(connection: Connection, key: str) -> Any:
    """Forms of older versions of Airflow stored a key with a prefix."""
    extra = connection.extra_dejson
    return extra.get(key) or extra.get(f"extra__{connection.conn_type}__{key}")


def url_of(connection: Connection) -> str | None:
    """The whole URL as its password or host; or a host, with the rest as its password or Discord's endpoint."""
    secret, schema = (connection.password or "").strip(), connection.schema
    if "://" in secret:
        return secret
    if connection.conn_type == "slack" and secret.startswith("xox"):
        raise NightbenchError(
            "it holds a token of Slack's API, which is no webhook; "
            "use notifier: airflow.providers.slack.notifications.slack.SlackNotifier"
        )
    endpoint = _extra(connection, "webhook_endpoint")
    # A password of unknown kind is never sent to Slack on a guess.
    is_slack = secret and (connection.conn_type == "slackwebhook" or _SLACK_TOKEN.fullmatch(secret))
    usual_host = _DISCORD if endpoint else _SLACK if is_slack else ""
    if not (connection.host or usual_host):
        return None
    host = address_of(connection, usual_host)
    # Given as a URI, a connection keeps its path as its schema.
    path = [part.strip("/") for part in (None if schema in _SCHEMES else schema, endpoint or secret) if part]
    return "/".join([host.rstrip("/"), *path]) if path else host


def address_of(connection: Connection, usual_host: str = "") -> str:
    host = connection.host or usual_host
    scheme = next((each for each in (connection.schema, connection.conn_type) if each in _SCHEMES), "https")
    address = host if "://" in host else f"{scheme}://{host}"
    # The host field may hold a path, or a port of its own.
    return (
        re.sub(r"^\w+://([^/:]+|\[[^]]+\])(?=/|$)", rf"\g<0>:{connection.port}", address)
        if connection.port
        else address
    )
