"""A suite's notification channels, made of Airflow's connections, Variables and notifiers."""

import copy
import importlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import cast

from airflow.sdk import BaseNotifier, Connection, Context, Variable
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from nightbench.errors import NightbenchError
from nightbench.steps.judging.notify import Message, Send, post_to_webhook
from nightbench.suite.verdicts import Channel

log = logging.getLogger(__name__)

_SCHEMES = ("http", "https")


def channels_of(
    named: Sequence[Channel], notifiers: Sequence[BaseNotifier], context: Context
) -> dict[str, Send]:
    """Nothing is looked up until there is something to send."""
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
    channels: dict[str, Send] = {}
    for place, (name, send) in enumerate(listed):
        before = [other for other, _ in listed[:place]].count(name)
        channels[f"{name} ({before + 1})" if before else name] = send
    return channels


def _call(notifier: BaseNotifier, context: Context, message: Message) -> None:
    # Rendering overwrites a notifier's templates, and adds to its context.
    copy.copy(notifier)(cast(Context, {**context, "nightbench": asdict(message)}))


def _call_named(channel: Channel, context: Context, message: Message) -> None:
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
        notifier = kind(**channel.arguments)  # type: ignore[arg-type]
    except TypeError as error:
        raise NightbenchError(f"{error}; correct its arguments") from None
    _call(notifier, context, message)


def _post(channel: Channel, message: Message) -> None:
    try:
        url = url_of(Connection.get(channel.connection)) if channel.connection else None
    except AirflowNotFoundException:
        raise NightbenchError("Airflow has no such connection; add it under Admin > Connections") from None
    url = url or (channel.variable and Variable.get(channel.variable, default=None))
    if not url:
        raise NightbenchError("Airflow holds no URL under that name; store the webhook's address there")
    mask_secret(url)
    post_to_webhook(url.strip(), message)


def url_of(connection: Connection) -> str | None:
    """The whole URL as its password or host; or a host, with the rest of the path as its password."""
    host, secret, schema = connection.host, connection.password or "", connection.schema
    if "://" in secret:
        return secret
    if not host:
        return None
    host = address_of(connection)
    # Given as a URI, a connection keeps its path as its schema.
    path = [part.strip("/") for part in (None if schema in _SCHEMES else schema, secret) if part]
    return "/".join([host.rstrip("/"), *path]) if path else host


def address_of(connection: Connection) -> str:
    host = connection.host or ""
    if "://" in host:
        return host
    scheme = next((each for each in (connection.schema, connection.conn_type) if each in _SCHEMES), "https")
    return f"{scheme}://{host}" + (f":{connection.port}" if connection.port else "")
