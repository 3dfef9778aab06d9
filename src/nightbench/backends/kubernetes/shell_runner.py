"""Runs a case with shell_runner.sh, in an image that cannot run the agent."""

import asyncio
import contextlib
import io
import math
import re
import secrets
import shlex
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from nightbench.agent.keeping import END_BYTES, MAX_FILE_BYTES
from nightbench.agent.pod.live import TAIL_BYTES, presentable_tail
from nightbench.agent.reasons import Reason
from nightbench.agent.shell import HOOK_LIMIT_S
from nightbench.backends.kubernetes.pod_exec import PodExec
from nightbench.backends.kubernetes.runners import RunnerState
from nightbench.backends.kubernetes.shell_report import fatal_output, write_report
from nightbench.backends.protocol import Payload, Work
from nightbench.errors import TargetError
from nightbench.suite.kubernetes import KubernetesTarget

_NOT_INSTALLED = 96
_CALL = f'[ -e "$1/started" ] || exit {_NOT_INSTALLED}; root=$1; shift; exec sh "$root/runner.sh" "$@"'
# The first line says how long the script is that unpacks the rest.
_INSTALL = (
    'mkdir "$1" && cd "$1" && cat >load && read -r size <load && '
    "tail -n +2 load | head -c $size >unpack && . ./unpack"
)
_START = """rm load unpack; chmod 600 env given; mkdir -p ../cache
if mkdir ../claimed 2>/dev/null; then
  mv "$1" {root} && cd / || exit
  $(command -v setsid) sh {root}/runner.sh run >{root}/out/runner.log 2>&1 </dev/null &
  : >{root}/started
else rm -r "$1"; fi
"""
_FATAL_LOOK_S = 2


class ShellRunner:
    def __init__(self, pod: PodExec, target: KubernetesTarget, work: Work) -> None:
        self._pod, self._workdir, self._init, self._work = pod, target.workdir, target.init, work
        self._root, self._step = f"{target.workdir}/shell", work.plan.steps[0]

    async def look(self, wait_s: float) -> RunnerState:
        wait_s = min(wait_s, _FATAL_LOOK_S) if self._step.fail_on else wait_s
        output = io.BytesIO()
        if not await self._call(output, "look", str(math.ceil(wait_s * 10))):
            await self._install()
            return RunnerState(waiting="starting")
        flags, hidden = output.readline().decode(errors="replace"), await self._work.hidden()
        tails = {}
        with contextlib.suppress(TargetError):  # a log was trimmed meanwhile
            tails = {name: presentable_tail(content, hidden) for name, _, content in _files(output)}
        return RunnerState(
            finished="finished" in flags,
            terminating="terminating" in flags,
            running=(self._step.case,),
            oom_kills=sum(map(int, re.findall(r"oom_kills=(\d+)", flags))),
            tails=tails,
            why=fatal_output(self._step, tails.values()),
        )

    async def gather(self, into: Path, restarted: bool) -> float | None:
        with tempfile.TemporaryFile() as output:
            if await self._call(output, "gather", "restarted" if restarted else "running"):
                output.readline()
                hidden = await self._work.hidden()
                await asyncio.to_thread(write_report, self._step, _files(output), hidden, into)
        return None

    async def _call(self, output: BinaryIO, *arguments: str) -> bool:
        ended = await self._pod.sh(_CALL, [self._root, *arguments], b"", output)
        if ended.code not in (0, _NOT_INSTALLED):
            raise TargetError(f"the shell in {self._pod.name} ended with {ended.code}: {ended.stderr}")
        output.seek(0)
        return ended.code == 0

    async def _install(self) -> None:
        payload = await self._work.load_payload()
        load = await asyncio.to_thread(self._load, payload)
        draft = f"{self._workdir}/draft-{secrets.token_hex(4)}"
        ended = await self._pod.sh(_INSTALL, [draft], load, io.BytesIO())
        if ended.code:
            reason = f"the case could not be put into {self._pod.name}: {ended.stderr}"
            remedy = "the image needs sh, cat, head, tail and the like, and room in its workdir"
            raise TargetError(f"{reason}; {remedy}", Reason.POD_FAILED, permanent=True)

    def _load(self, payload: Payload) -> bytes:
        """Needs no tar, which small images lack."""
        lines, contents, offset = ["set -e; mkdir out work"], [], 1
        own = [(name, text.encode(), 0o644) for name, text in self._scripts(payload.secrets).items()]
        for name, content, mode in [*own, *_bundled(payload.bundle, self._step.files)]:
            path = shlex.quote(name)
            if content is None:
                lines.append(f"mkdir -p {path}")
                continue
            lines.append(f"tail -c +$((start + {offset})) load | head -c {len(content)} >{path}")
            lines += [f"chmod +x {path}"] if mode & 0o100 else []
            contents.append(content)
            offset += len(content)
        script = "\n".join(["start=$((${#size} + 1 + size))", *lines, _START.format(root=self._root)])
        unpack = script.encode("utf-8", "surrogateescape")
        return b"".join([b"%d\n" % len(unpack), unpack, *contents])

    def _scripts(self, sent: Mapping[str, str]) -> dict[str, str]:
        plan, step = self._work.plan, self._step
        env = {
            **plan.env_of(step),
            **step.env,
            "NIGHTBENCH_CASE": step.case,
            "NIGHTBENCH_WINDOW": "/dev/null",
        }
        env["NIGHTBENCH_CACHE"] = f"{self._workdir}/cache"
        for name, source in {**plan.secrets, **step.secrets}.items():
            if source not in sent:
                raise TargetError(
                    f"the secret {source} is missing; set it", Reason.MISSING_SECRET, permanent=True
                )
            env[name] = sent[source]
        settings = {
            "warmup": step.warmup,
            "repeats": step.repeats,
            "first_turn": "warmup-1" if step.warmup else "repeat-1",
            "limit": _seconds(step.timeout_s),
            "hook_limit": _seconds(max(HOOK_LIMIT_S, step.timeout_s, step.cooldown_s + 1)),
            "suffix": step.results_suffix,
            "needs_results": "yes" if step.needs_results else "",
            "artifacts_max": step.artifacts_max_bytes,
            "tail_bytes": TAIL_BYTES,
            "file_bytes": MAX_FILE_BYTES,
            "end_bytes": END_BYTES,
        }
        patterns = {"result_files": step.result_files, "side_logs": step.logs, "artifacts": step.artifacts}
        return {
            "runner.sh": Path(__file__).with_name("shell_runner.sh").read_text("utf-8"),
            "settings": "".join(f"{name}={value}\n" for name, value in settings.items())
            + "".join(_function(name, each) for name, each in patterns.items()),
            "env": "",
            "given": "".join(f"export {name}={shlex.quote(text)}\n" for name, text in env.items()),
            "kept": "0 0\n",
            "out/events": "",
            "command": step.command,
            "cooldown": f"sleep {_seconds(step.cooldown_s)}" if step.cooldown_s else "",
            "init": self._init or "",
            "suite_setup": plan.setup or "",
            "setup": step.setup or "",
            "before_each": step.before_each or "",
            "teardown": step.teardown or "",
        }


def _seconds(duration_s: float) -> str:
    return f"{duration_s:.3f}".rstrip("0").rstrip(".")


def _function(name: str, patterns: Sequence[str]) -> str:
    calls = "".join(f'matches {shlex.quote(pattern)} "$@"; ' for pattern in dict.fromkeys(patterns))
    return f"{name}() {{ {calls}:; }}\n"


def _bundled(bundle: bytes, folder: str | None) -> Iterator[tuple[str, bytes | None, int]]:
    with tarfile.open(fileobj=io.BytesIO(bundle), ignore_zeros=True) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts
            if parts[:2] == ("files", folder):
                file = archive.extractfile(member)
                yield "/".join(["work", *parts[2:]]), file.read() if file else None, member.mode


def _files(stream: BinaryIO) -> Iterator[tuple[str, int, bytes]]:
    """The name, the whole size, and the part that was sent."""
    while line := stream.readline(1000):
        match = re.fullmatch(rb"(\w[\w.-]{0,254}) (\d+) (\d{1,9})\n", line)
        content = stream.read(int(match[3])) if match else b""
        if not match or len(content) < int(match[3]):
            raise TargetError("a file of the case shrank while it was fetched; end what still writes to it")
        yield match[1].decode(), int(match[2]), content
