"""Runs bash somewhere, with bytes in and out."""

import asyncio
import contextlib
import logging
import os
import re
import warnings
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Protocol

from nightbench import locations
from nightbench.agent.reasons import Reason
from nightbench.agent.stack_marks import STACK_FOLDER
from nightbench.backends import logins
from nightbench.backends.connections import StoredConnection
from nightbench.backends.protocol import Access
from nightbench.errors import TargetError
from nightbench.suite.targets import ReachedOverSsh

# The script arrives on standard input, so the login shell, which may be csh or fish, has nothing to misread.
_BASH = ("bash", "--norc", "-s")
_CONNECT_S = 30
_CHUNK = 1 << 18
MAX_OUTPUT_BYTES = 20 * 1000**3
_SSH_FAILED = 255
FORGE_TOKEN = "NIGHTBENCH_FORGE_TOKEN"
# The embedded stack puts nightbench's own programs first on its PATH. Benchmarks get the PATH that it was given.
CALLERS_PATH = "NIGHTBENCH_CALLERS_PATH"
# Airflow's settings hold its database's password and keys, which no benchmark should see. Nor is a benchmark
# one of the stack's processes, which its mark would make it.
_NEVER_INHERITED = ("AIRFLOW", "_AIRFLOW", "NIGHTBENCH_DAEMON", FORGE_TOKEN)


@dataclass(frozen=True)
class Exit:
    code: int
    stderr: str


class Transport(Protocol):
    name: str

    async def run(self, script: bytes, output: BinaryIO, silence_s: float) -> Exit:
        """Raises `TargetError` if the target is not reached, or nothing moves for `silence_s`."""

    async def remedy(self, code: str) -> str:
        """What to add to an error with this reason code, for someone who can act on it now."""
        return ""

    async def close(self) -> None:
        return


async def _exchange(process: Any, script: bytes, output: BinaryIO, silence_s: float) -> str:
    """Feeds and drains at once, so that neither side blocks the other. Returns the end of standard error."""
    loop, errors = asyncio.get_running_loop(), bytearray()

    async def feed() -> None:
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            for start in range(0, len(script), _CHUNK):
                process.stdin.write(script[start : start + _CHUNK])
                await process.stdin.drain()
                limit.reschedule(loop.time() + silence_s)
            process.stdin.write_eof()

    async def read_errors() -> None:
        while data := await process.stderr.read(_CHUNK):
            errors[:] = (errors + data)[-4000:]

    async with asyncio.timeout(silence_s) as limit:
        side_tasks = [asyncio.ensure_future(feed()), asyncio.ensure_future(read_errors())]
        try:
            while data := await process.stdout.read(_CHUNK):
                output.write(data)
                limit.reschedule(loop.time() + silence_s)
                if output.tell() > MAX_OUTPUT_BYTES:
                    raise TargetError(
                        "the target sent over 20 GB; keep fewer artifacts", Reason.TOO_LARGE, permanent=True
                    )
            # A ControlMaster that ssh leaves behind may hold standard error open.
            await asyncio.wait(side_tasks, timeout=1)
        finally:
            for task in side_tasks:
                task.cancel()
            await asyncio.gather(*side_tasks, return_exceptions=True)
    return errors.decode(errors="replace").strip()


class LocalTransport(Transport):
    name = "this machine"
    _argv: Sequence[str] = _BASH

    def __init__(self, withheld: Collection[str] = ()) -> None:
        self._withheld = withheld

    async def run(self, script: bytes, output: BinaryIO, silence_s: float) -> Exit:
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_NEVER_INHERITED) and name not in self._withheld
        }
        env[STACK_FOLDER] = str(locations.home() / "stack")
        if path := env.pop(CALLERS_PATH, None):
            env["PATH"] = path
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *self._argv, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True
            )
        except FileNotFoundError:
            raise TargetError(
                f"{self._argv[0]} is not installed where nightbench runs; install it", permanent=True
            ) from None
        try:
            errors = await _exchange(process, script, output, silence_s)
            async with asyncio.timeout(silence_s):
                while process.returncode is None:
                    await asyncio.sleep(0.005)
            return Exit(process.returncode, errors)
        except TimeoutError:
            text = f"{self.name} did not answer for {silence_s:.0f}s; check the host and the network"
            raise TargetError(text) from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    process.kill()
                await asyncio.wait([asyncio.ensure_future(process.wait())], timeout=1)


class SystemSsh(LocalTransport):
    """The user's own ssh, so that ProxyJump, Kerberos and a ControlMaster all work."""

    def __init__(self, host: str, config: str | None) -> None:
        super().__init__()
        self.name = host
        options = (
            "BatchMode=yes",
            "StrictHostKeyChecking=yes",
            f"ConnectTimeout={_CONNECT_S}",
            "ServerAliveInterval=15",
            "ServerAliveCountMax=4",
            "RemoteCommand=none",
            "ClearAllForwardings=yes",
        )
        self._configured = ["-F", os.path.expanduser(config)] if config else []
        self._argv = [
            "ssh",
            "-T",
            *self._configured,
            *(f"-o{option}" for option in options),
            "--",
            host,
            *_BASH,
        ]

    async def run(self, script: bytes, output: BinaryIO, silence_s: float) -> Exit:
        ended = await super().run(script, output, silence_s)
        if ended.code != _SSH_FAILED:
            return ended
        said = " ".join(ended.stderr.splitlines()[-2:])
        if re.search("Host key verification failed|HOST IDENTIFICATION HAS CHANGED", ended.stderr):
            raise logins.bad_host_key(self.name, self._configured, ended.stderr)
        if re.search(r"Permission denied \(|Too many authentication failures", ended.stderr):
            raise _refused(self.name, said)
        raise _unreachable(
            self.name, said, permanent="user config file" in said or "configuration option" in said
        )

    async def remedy(self, code: str) -> str:
        return await asyncio.to_thread(logins.remedy_for_host, code, self.name, self._configured)


def _quiet_asyncssh() -> Any:
    """Its six lines for every poll would bury the progress in a task's log."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="asyncssh")
        import asyncssh
    logging.getLogger("asyncssh").setLevel(logging.WARNING)
    return asyncssh


class ConnectionSsh(Transport):
    """One asyncssh connection, opened on first use and again after it is lost."""

    def __init__(
        self,
        connection_id: str,
        connect: Callable[[str], Awaitable[Any]],
        stored: Callable[[str], StoredConnection] | None = None,
    ) -> None:
        self.name = f'the connection "{connection_id}"'
        self._id, self._stored = connection_id, stored
        self._connect = partial(connect, connection_id)
        self._connection: Any = None

    async def run(self, script: bytes, output: BinaryIO, silence_s: float) -> Exit:
        asyncssh = _quiet_asyncssh()
        try:
            async with asyncio.timeout(_CONNECT_S):
                self._connection = self._connection or await self._connect()
                process = await self._connection.create_process(" ".join(_BASH), encoding=None)
            with contextlib.closing(process):
                errors = await _exchange(process, script, output, silence_s)
                await asyncio.wait_for(process.wait_closed(), silence_s)
            if process.returncode is None:
                raise ConnectionResetError("the connection was lost")
            return Exit(process.returncode, errors)
        except asyncssh.HostKeyNotVerifiable:
            remedy = "check its fingerprint, then set the connection's extra host_key or known_hosts"
            text = f"the host key of {self.name} is unknown or has changed; {remedy}"
            raise TargetError(text, Reason.HOST_KEY, permanent=True) from None
        except asyncssh.PermissionDenied as error:
            raise _refused(self.name, str(error)) from None
        except (ValueError, FileNotFoundError, PermissionError) as error:
            raise TargetError(
                f"{self.name} cannot be used: {error}; correct it", Reason.CONNECTION, permanent=True
            ) from None
        except (OSError, asyncssh.Error) as error:
            await self.close()
            raise _unreachable(self.name, str(error) or "no answer in time") from None

    async def remedy(self, code: str) -> str:
        return await logins.remedy_for_connection(code, self._id, self._stored) if self._stored else ""

    async def close(self) -> None:
        if self._connection is not None:
            self._connection.abort()
            self._connection = None


def _refused(name: str, said: str) -> TargetError:
    # Permanent, since trying again locks accounts.
    return TargetError(
        f"{name} refused the login ({said}); check the user and key", Reason.LOGIN_REFUSED, permanent=True
    )


def _unreachable(name: str, said: str, permanent: bool = False) -> TargetError:
    return TargetError(
        f"cannot reach {name}: {said}; check that it is up, and its name and port", permanent=permanent
    )


def transport_for(target: ReachedOverSsh, host: str, access: Access) -> Transport:
    if target.connection:
        return ConnectionSsh(target.connection, access.connect_ssh, access.connection)
    return SystemSsh(host, target.ssh_config) if host else LocalTransport(access.withheld)
