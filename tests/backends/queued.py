"""A stand-in for a cluster: work waits in a queue, two jobs run at a time, and each has other hardware."""

import asyncio
import fcntl
import io
import os
import subprocess
import sys
import time
from pathlib import Path

from pydantic import TypeAdapter

from nightbench.agent import transfer
from nightbench.agent.detached import wind_up
from nightbench.agent.plan import together
from nightbench.agent.progress import progress
from nightbench.agent.state import RoundFolder, cancelled, past_deadline
from nightbench.backends.protocol import Inventory, Progress
from nightbench.backends.unpacking import unpack
from nightbench.run.folder import RunFolder

_SLOTS = 2
_JOB = """
import os, sys
sys.path.insert(0, sys.argv[1])
from nightbench_agent import hardware, runner, state
name, real = sys.argv[3], hardware.probe()
os.environ["SLURMD_NODENAME"] = "node-" + name
hardware.probe = lambda: dict(real, cpu=dict(real["cpu"], model="CPU of " + name))
runner.Runner(state.RoundFolder(sys.argv[2]), name, only=[int(n) for n in sys.argv[4:]]).run()
"""


class QueuedBackend:
    def __init__(self, target, host, access):
        self._workdir, self._agent = Path(target.workdir), access.agent

    async def probe(self):
        return Inventory(None, {"node-a": {}, "node-b": {}})

    async def advance(self, work, wait_s=0):
        folder, until = self._folder(work), time.monotonic() + wait_s
        if not folder.is_installed():
            payload = await work.load_payload()
            shipment = {
                "plan": work.plan.as_json(),
                "secrets": dict(payload.secrets),
                "time_left_s": payload.time_left_s,
            }
            RunFolder(self._workdir).write("agent.pyz", self._agent)  # whole, since callers race
            transfer.install(folder, shipment, payload.bundle)
            return Progress(len(work.plan.steps), 0, False, waiting="queued")
        while not self._schedule(folder) and time.monotonic() < until:
            await asyncio.sleep(0.05)
        return TypeAdapter(Progress).validate_python(progress(folder))

    async def cancel(self, work):
        folder = self._folder(work)
        folder.request_cancel()
        while folder.is_installed() and not self._schedule(folder):
            await asyncio.sleep(0.05)

    async def fetch(self, work, into):
        stream = io.BytesIO()
        transfer.pack(self._folder(work), stream)
        stream.seek(0)
        unpack(stream, into)
        return 0.0

    async def close(self):
        pass

    def _folder(self, work):
        return RoundFolder(str(self._workdir / "runs" / work.name))

    def _schedule(self, folder):
        """True once the round has finished."""
        jobs = {}
        for steps in together(folder.plan().steps):
            job = steps[0].service["group"] if steps[0].service else steps[0].number
            jobs.setdefault(job, []).extend(str(step.number) for step in steps)
        locks = {steps[0]: Path(folder.path(f"job-{steps[0]}")) for steps in jobs.values()}
        live = sum(_is_held(lock) for lock in locks.values())
        late = time.time() > (folder.limits()["deadline"] or float("inf"))
        why = cancelled() if folder.is_cancelled() else past_deadline() if late else None
        due = [] if why else [steps for steps in jobs.values() if not locks[steps[0]].exists()]
        for steps in due[: _SLOTS - live]:
            with locks[steps[0]].open("x") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                argv = [
                    sys.executable,
                    "-Ic",
                    _JOB,
                    self._workdir / "agent.pyz",
                    folder.root,
                    steps[0],
                    *steps,
                ]
                env = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
                subprocess.run(["setsid", "-f", *argv], pass_fds=[lock.fileno()], env=env, check=True)
        if not live and not due:
            wind_up(folder, why)
        return folder.is_finished()


def _is_held(path):
    try:
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False
