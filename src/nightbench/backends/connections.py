"""An ssh connection as AIRFLOW_CONN_* holds it, opened without Airflow the way its ssh provider would."""

import json
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass(frozen=True)
class StoredConnection:
    host: str | None
    port: int | None
    login: str | None
    password: str | None = field(repr=False)
    schema: str | None
    extra: dict[str, Any] = field(repr=False)


def parse_connection(text: str) -> StoredConnection:
    """From JSON or a URI. Raises `ValueError`."""
    if text.lstrip().startswith("{"):
        given = json.loads(text)
        extra = given.get("extra") or {}
        port = int(given["port"]) if given.get("port") else None
        extra = json.loads(extra) if isinstance(extra, str) else extra
        return StoredConnection(
            given.get("host"), port, given.get("login"), given.get("password"), given.get("schema"), extra
        )
    uri = urlsplit(text)
    query = dict(parse_qsl(uri.query, keep_blank_values=True))
    host, login, password, schema = (
        unquote(part) if part else None for part in (uri.hostname, uri.username, uri.password, uri.path[1:])
    )
    return StoredConnection(
        host,
        uri.port,
        login,
        password,
        schema,
        json.loads(query["__extra__"]) if "__extra__" in query else query,
    )


async def connect_ssh(connection: StoredConnection) -> Any:
    import asyncssh

    extra = connection.extra
    if not connection.host:
        raise ValueError("it has no host")
    options: dict[str, Any] = {
        "port": connection.port or 22,
        "password": connection.password,
        "keepalive_interval": 30,
    }
    options["passphrase"] = extra.get("passphrase") or extra.get("private_key_passphrase")
    if connection.login:
        options["username"] = connection.login
    if extra.get("private_key"):
        options["client_keys"] = [asyncssh.import_private_key(extra["private_key"], options["passphrase"])]
    elif extra.get("key_file"):
        options["client_keys"] = os.path.expanduser(extra["key_file"])
    if extra.get("host_key"):
        words = extra["host_key"].split()[:2]
        options["known_hosts"] = " ".join(
            [connection.host, *(words if len(words) == 2 else ["ssh-rsa", *words])]
        ).encode()
    elif str(extra.get("no_host_key_check")).lower() == "true":
        options["known_hosts"] = None
    elif extra.get("known_hosts"):
        options["known_hosts"] = os.path.expanduser(extra["known_hosts"])
    return await asyncssh.connect(connection.host, **options)
