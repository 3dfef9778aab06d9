"""What to do about a login that failed, as commands that can be pasted. None of this logs in."""

import asyncio
import contextlib
import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence

from nightbench.agent.reasons import Reason
from nightbench.backends.connections import StoredConnection
from nightbench.errors import NightbenchError, TargetError

_PATIENCE_S = 10
_ON_THE_CONSOLE = (
    "`for key in /etc/ssh/ssh_host_*_key.pub; do ssh-keygen -lf $key; done` prints on its console"
)
_OLD_KEY = re.compile(r"Offending \w+ key in (.+):\d+\s.*?ost key for (\S+) has changed", re.DOTALL)


def bad_host_key(host: str, configured: Sequence[str], said: str) -> TargetError:
    ask = shlex.join(["ssh", *configured, "-o", "StrictHostKeyChecking=ask", host, "true"])
    accept = f"run `{ask}`, and say yes only if its fingerprint is one that {_ON_THE_CONSOLE}"
    if old := _OLD_KEY.search(said):
        forget = shlex.join(["ssh-keygen", "-f", old[1], "-R", old[2]])
        text = (
            f"has changed, which may be an attack; if the host was set up anew, run `{forget}`, then {accept}"
        )
    else:
        text = f"is unknown; {accept}"
    return TargetError(f"the host key of {host} {text}", Reason.HOST_KEY, permanent=True)


def remedy_for_host(code: str, host: str, configured: Sequence[str]) -> str:
    if code == Reason.UNREACHABLE:
        return f"; `{shlex.join(['ssh', '-v', *configured, host, 'true'])}` shows how far it gets"
    if code != Reason.LOGIN_REFUSED:
        return ""
    settings = subprocess.run(["ssh", "-G", *configured, "--", host], capture_output=True, text=True).stdout
    keys = [os.path.expanduser(path) for path in re.findall(r"^identityfile (.+)$", settings, re.MULTILINE)]
    key = next(filter(os.path.exists, keys), None)
    new = next((each for each in keys if "ed25519" in each), keys[0] if keys else "KEY")
    make = "" if key else shlex.join(["ssh-keygen", "-t", "ed25519", "-f", new]) + " && "
    return (
        f"; to admit your key, run `{make}{shlex.join(['ssh-copy-id', *configured, '-i', key or new, host])}`"
    )


async def remedy_for_connection(code: str, name: str, stored: Callable[[str], StoredConnection]) -> str:
    try:
        connection = await asyncio.to_thread(stored, name)
    except NightbenchError:
        if name == "nightbench_demo_ssh":
            return ", which has this one ready"
        example = {
            "conn_type": "ssh",
            "host": "HOST",
            "login": "USER",
            "extra": {"key_file": "~/.ssh/id_ed25519"},
        }
        return f"; a line for it is `AIRFLOW_CONN_{name.upper()}='{json.dumps(example)}'`"
    port, key_file = connection.port or 22, connection.extra.get("key_file")
    if code == Reason.HOST_KEY:
        return await _offered_key(str(connection.host), port)
    if code == Reason.LOGIN_REFUSED and key_file:
        account = "@".join(filter(None, [connection.login, connection.host]))
        copy = ["ssh-copy-id", "-i", os.path.expanduser(key_file), "-p", str(port), account]
        return f"; to admit its key, run `{shlex.join(copy)}`"
    return ""


async def _offered_key(host: str, port: int) -> str:
    import asyncssh

    with contextlib.suppress(OSError, asyncssh.Error):
        async with asyncio.timeout(_PATIENCE_S):
            key = await asyncssh.get_server_host_key(host, port)
        if key:
            extra = json.dumps({"host_key": " ".join(key.export_public_key().decode().split()[:2])})
            offered = key.get_fingerprint()
            return f". It offers {offered}; only if that is one that {_ON_THE_CONSOLE}, use `{extra[1:-1]}`"
    return ""
