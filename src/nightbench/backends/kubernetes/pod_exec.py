"""Runs programs in a pod's container, with bytes in and out."""

import asyncio
import contextlib
import json
from collections.abc import Sequence
from typing import BinaryIO

import aiohttp

from nightbench.agent.reasons import Reason
from nightbench.backends.kubernetes.api import Api
from nightbench.backends.transport import MAX_OUTPUT_BYTES, Exit, Transport
from nightbench.errors import TargetError

_STDIN, _STDOUT, _STDERR, _STATUS = range(4)
_CHUNK = 1 << 15


class PodExec(Transport):
    def __init__(self, api: Api, pod: str, container: str) -> None:
        self.name = f"the pod {pod}"
        self._api, self._pod, self._container = api, pod, container

    async def run(self, script: bytes, output: BinaryIO, silence_s: float) -> Exit:
        return await self.sh("exec bash --norc -s", (), script, output, silence_s)

    async def sh(
        self, script: str, arguments: Sequence[str], given: bytes, output: BinaryIO, silence_s: float = 120
    ) -> Exit:
        """`script` and `arguments` travel in the URL, which audit logs keep. `given` is the standard input."""
        # This version of the protocol, which every cluster speaks, cannot close standard input.
        argv = ["sh", "-c", f"head -c {len(given)} | {{ {script}\n}}" if given else script, "sh", *arguments]
        try:
            async with (
                asyncio.timeout(silence_s) as limit,
                self._api.execute(self._pod, self._container, argv) as socket,
            ):
                return await _exchange(socket, given, output, limit, silence_s)
        except TimeoutError:
            raise TargetError(f"{self.name} did not answer for {silence_s:.0f}s; check its node") from None


async def _exchange(
    socket: aiohttp.ClientWebSocketResponse,
    given: bytes,
    output: BinaryIO,
    limit: asyncio.Timeout,
    silence_s: float,
) -> Exit:
    async def feed() -> None:
        for start in range(0, len(given), _CHUNK):
            await socket.send_bytes(bytes([_STDIN]) + given[start : start + _CHUNK])
            limit.reschedule(loop.time() + silence_s)

    loop, feeding, errors = asyncio.get_running_loop(), asyncio.ensure_future(feed()), b""
    try:
        async for message in socket:
            limit.reschedule(loop.time() + silence_s)
            if message.type != aiohttp.WSMsgType.BINARY or len(message.data) < 2:
                continue
            channel, data = message.data[0], message.data[1:]
            if channel == _STDOUT:
                output.write(data)
            elif channel == _STDERR:
                errors = (errors + data)[-4000:]
            elif channel == _STATUS:
                return Exit(_exit_code(data), errors.decode(errors="replace").strip())
            if output.tell() > MAX_OUTPUT_BYTES:
                raise TargetError(
                    "the pod sent over 20 GB; keep fewer files", Reason.TOO_LARGE, permanent=True
                )
    finally:
        feeding.cancel()
        await asyncio.gather(feeding, return_exceptions=True)
    raise TargetError("the connection to the pod was lost; check the network and its node")


def _exit_code(status: bytes) -> int:
    said = status.decode(errors="replace")
    with contextlib.suppress(ValueError, LookupError):
        document = json.loads(said)
        said = document.get("message", said)
        return 0 if document["status"] == "Success" else int(document["details"]["causes"][0]["message"])
    raise TargetError(f"nothing could be run in the pod: {said}")
