"""The other nodes of a job: one small task on each probes its hardware and samples it.

The tasks take orders on standard input, which srun copies to all of them. Files would reach them late over NFS.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from typing import List

from .. import hardware, sampling
from ..job_steps import own_step_environment
from ..launch import agent_command
from ..processes import end_strays
from ..runner import node_name
from ..state import RoundFolder, write_json

_ANSWER = b"nightbench-done\n"
_SAMPLER_PATIENCE_S = 25.0


class Peers:
    def __init__(self, folder: RoundFolder, runner: str, nodes: int, interval_s: float, scope: str) -> None:
        argv = ["srun", "--nodes={}".format(nodes), "--ntasks={}".format(nodes), "--ntasks-per-node=1"]
        argv += ["--mem=0", "--mpi=none", "--cpu-bind=none", "--kill-on-bad-exit=0", "--wait=0"]
        argv += ["--export=ALL", "--input=all", "--job-name=nightbench-telemetry"]
        argv += agent_command("slurm.peers.serve", folder.root, runner, node_name(), interval_s, scope)
        env = own_step_environment(os.environ)
        self._count = self._owed = nodes - 1
        self._heard = b""
        self._srun = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, bufsize=0)

    def tell(self, order: str, value: object) -> None:
        assert self._srun.stdin is not None
        with contextlib.suppress(OSError):
            self._srun.stdin.write("{} {}\n".format(order, value).encode("ascii"))
            self._owed += self._count

    def wait(self, patience_s: float) -> bool:
        """Until every node has done what it was told, or none is left. False if that takes longer."""
        assert self._srun.stdout is not None
        until = time.monotonic() + patience_s
        while self._owed > 0:
            if not select.select([self._srun.stdout], [], [], max(0.0, until - time.monotonic()))[0]:
                return False
            data = self._srun.stdout.read(65536)
            if not data:
                break
            *answers, self._heard = (self._heard + data).split(_ANSWER)
            self._owed -= len(answers)
        return True

    def close(self) -> None:
        assert self._srun.stdin is not None
        self._srun.stdin.close()
        try:
            self._srun.wait(15)
        except subprocess.TimeoutExpired:
            self._srun.terminate()


def serve(root: str, runner: str, head: str, interval_s: str, scope: str) -> None:
    if node_name() == head:  # the runner samples its own node
        sys.stdin.buffer.read()
        return
    folder = RoundFolder(root)
    samples = folder.path("runners", runner, "telemetry", node_name())
    os.makedirs(samples, exist_ok=True)
    command = agent_command("sample", samples, interval_s, os.getpid(), scope)
    sampler = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    try:
        _describe(folder.path("runners", runner, "hardware-{}.json".format(node_name())))
        until = time.monotonic() + _SAMPLER_PATIENCE_S
        while not os.path.exists(os.path.join(samples, "ready")) and time.monotonic() < until:
            time.sleep(0.02)
        os.write(1, _ANSWER)
        for line in sys.stdin.buffer:
            order, value = line.decode("ascii").split()
            if order == "end":
                end_strays(value)
            else:
                sampling.set_interval(samples, float(value))
            os.write(1, _ANSWER)
    finally:
        sampler.send_signal(signal.SIGTERM)
        sampler.wait()


def _describe(path: str) -> None:
    facts = hardware.probe()
    given: List[str] = [gpu["uuid"] for gpu in hardware.given_gpus(facts["gpus"], os.environ)]
    write_json(path, dict(facts, node=node_name(), given=None if facts["gpus"] is None else given))
