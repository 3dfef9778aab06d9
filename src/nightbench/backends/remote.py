"""Calls the agent over a transport, sending it and the plan only when the target lacks them."""

import asyncio
import hashlib
import json
import mmap
import shlex
import tempfile
import time
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from nightbench import agent
from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.agent.serve import REPLY_MARK
from nightbench.agent.shell import LOGIN_REMEDY
from nightbench.backends.protocol import Progress, Work
from nightbench.backends.transport import Transport
from nightbench.backends.unpacking import unpack
from nightbench.errors import TargetError
from nightbench.suite.targets import Target

_PROGRESS = TypeAdapter(Progress)
_SILENCE_S = 120.0
_PYTHONS = (
    "python3",
    "/usr/libexec/platform-python",
    "python3.12",
    "python3.11",
    "python3.9",
    "python3.6",
    "python",
)
_INPUT_TAKEN, _NO_PYTHON, _INIT_FAILED = 96, 97, 98
_SPARE_LINES = 64
# Differences under this are the time that a reply takes, not a wrong clock.
_CLOCK_NOISE_S = 0.5
_START = """
for python in {pythons}; do
  python=${{python/#\\~/$HOME}}
  if "$python" -ISc 'import sys; sys.exit(sys.version_info < (3, 6))' 2>/dev/null; then
    exec "$python" -Ic {bootstrap}
  fi
done
exit {no_python}
"""


def _script(target: Target, default_python: str | None) -> bytes:
    """Bash reads it as one line, so the request that follows on standard input is left for the agent.

    A login script that asks questions gets blank lines. If it takes more, bash exits before it comes to the request.
    """
    chosen = target.python or default_python
    start = _START.format(
        pythons=shlex.join([chosen] if chosen else _PYTHONS),
        bootstrap=shlex.quote((Path(agent.__file__).parent / "bootstrap.py").read_text("utf-8")),
        no_python=_NO_PYTHON,
    )
    if target.init:
        init = f"trap 'set +e; exit {_INIT_FAILED}' EXIT; set -e; "
        init += f"eval {shlex.quote(target.init)} 3<&-; set +e; trap - EXIT"
        start = f"exec bash -l -c {shlex.quote(init + start)}"
    one_line = start.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n")
    blank, guard = "\n" * _SPARE_LINES, f"exit {_INPUT_TAKEN}\n" * _SPARE_LINES
    return f"{blank}{{ exec 3<&0 </dev/null; eval $'{one_line}'; }}\n{guard}#".encode()


class RemoteAgent:
    def __init__(
        self, transport: Transport, target: Target, zipapp: bytes, python: str | None = None
    ) -> None:
        self.transport = transport
        self._script, self._zipapp, self.target = _script(target, python), zipapp, target
        self._header = {"agent": hashlib.sha256(zipapp).hexdigest()[:16], "workdir": target.workdir}

    async def ask(self, verb: str, work: Work | None = None, **arguments: object) -> Json:
        """Calls MODULE.FUNCTION of the agent. The answer has `missing` if `work` is not on the target."""
        with tempfile.TemporaryFile() as output:
            return await self._call(_request(verb, work, arguments), b"", output)

    async def advance(self, verb: str, work: Work, **arguments: object) -> Progress:
        """Like `ask`, for a function that answers with progress, but puts `work` on the target first if need be."""
        answer = await self.ask(verb, work, **arguments)
        if "missing" in answer:
            payload = await work.load_payload()
            shipment = {
                "plan": work.plan.as_json(),
                "secrets": payload.secrets,
                "time_left_s": payload.time_left_s,
            }
            with tempfile.TemporaryFile() as output:
                request = _request(verb, work, arguments | {"shipment": shipment})
                answer = await self._call(request, payload.bundle, output)
        try:
            return _PROGRESS.validate_python(answer)
        except ValidationError:
            raise TargetError(
                f"the agent on {self.transport.name} gave a damaged answer", Reason.AGENT_ERROR
            ) from None

    async def fetch(self, work: Work, into: Path) -> float:
        offset_s = await self._clock_offset()
        with tempfile.TemporaryFile() as output:
            await self._call(_request("fetch", work, {}), b"", output)
            await asyncio.to_thread(unpack, output, into)
        return offset_s

    async def _clock_offset(self) -> float:
        asked_at = time.time()
        now, answered_at = (await self.ask("clock"))["now"], time.time()
        # The agent reads its clock last, so its answer is nearer the end of the exchange than the start.
        return (
            0.0
            if asked_at - _CLOCK_NOISE_S <= now <= answered_at + _CLOCK_NOISE_S
            else float(now - answered_at)
        )

    async def _call(self, request: Json, payload: bytes, output: BinaryIO) -> Json:
        """Leaves `output` at the first byte after the answer."""
        for zipapp in (b"", self._zipapp):
            header = self._header | request | {"agent_bytes": len(zipapp), "payload_bytes": len(payload)}
            output.seek(0)
            output.truncate()
            message = self._script + json.dumps(header).encode() + b"\n" + zipapp + payload
            ended = await self.transport.run(message, output, _SILENCE_S + request.get("wait_s", 0))
            answer = _answer(output)
            if answer is None:
                raise self._no_answer(ended.code, " | ".join(ended.stderr.splitlines()[-3:]))
            if "error" in answer:
                message_text = f"on {self.transport.name}: {answer['error']}"
                raise TargetError(
                    message_text,
                    answer["code"],
                    permanent=answer.get("permanent", answer["code"] == Reason.WORKDIR),
                )
            if answer.get("missing") != "agent":
                return answer
        raise TargetError(
            f"the agent vanished from {self.target.workdir} on {self.transport.name}; set another workdir"
        )

    def _no_answer(self, code: int, said: str) -> TargetError:
        name = self.transport.name
        if code == _NO_PYTHON:
            wanted = f'"{self.target.python}" is not a' if self.target.python else "there is no"
            return TargetError(
                f"on {name} {wanted} Python 3.6 or later; set the target's python or init",
                Reason.NO_PYTHON,
                permanent=True,
            )
        if code == _INIT_FAILED:
            return TargetError(
                f"the target's init failed on {name}: {said or 'it said nothing'}",
                Reason.INIT_FAILED,
                permanent=True,
            )
        if code in (0, _INPUT_TAKEN):
            return TargetError(
                f"on {name} a login script read the input, ended the shell or started another"
                f"{f' (it said: {said})' if said else ''}; {LOGIN_REMEDY}",
                Reason.LOGIN_SCRIPT,
                permanent=True,
            )
        return TargetError(
            f"the agent gave no answer on {name} (exit code {code}): {said or 'it said nothing'}; "
            "check that no login script there, such as ~/.bashrc, starts another shell",
            Reason.AGENT_ERROR,
        )


def _request(verb: str, work: Work | None, arguments: Json) -> Json:
    return {"verb": verb, **({"round": work.name} if work else {}), **arguments}


def _answer(output: BinaryIO) -> Json | None:
    output.flush()
    if not output.tell():
        return None
    with mmap.mmap(output.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(REPLY_MARK)
    output.seek(start + len(REPLY_MARK))
    try:
        return dict(json.loads(output.readline(50_000_000))) if start >= 0 else None
    except (ValueError, TypeError):
        return None
