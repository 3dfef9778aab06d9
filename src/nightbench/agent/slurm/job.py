"""Runs inside a Slurm job, on its first node."""

import contextlib
import os
import re
import shlex
import signal
import sys
import time
from typing import List, Optional

from .. import requirements
from ..containers import leftovers
from ..context import RunnerContext
from ..plan import Json, Step
from ..processes import end_strays
from ..reasons import Reason
from ..runner import Runner, node_name
from ..state import RoundFolder, Unmeasured, names_in, read_json
from ..text import last_lines, readable
from .endings import OUT_OF_MEMORY_WORDS, RESTARTED
from .ledger import Job, Ledger
from .memory import oom_kills
from .notation import node_names
from .peers import Peers
from .placement import JobPlacement
from .settling import job_details

_SPARE_S = 5.0
# A case whose worst case is longer than a whole job may start within this share of one.
_FRESH_SHARE = 0.1
_PEERS_PATIENCE_S = 90.0
_SIGNAL_LAG_S = 2.0
_KILLED = re.compile(r"\(SIG(TERM|KILL)\)|by SIG(TERM|KILL)|\*\*\* STEP \S+ ON |srun: Job step aborted")
_LOST_NODE = re.compile(r"srun: error: Node failure on ([\w.,\[\]-]+)")
_OWN_ENDINGS = (Reason.CANCELLED, Reason.DEADLINE, Reason.FATAL_PATTERN, Reason.TIMEOUT)


def run(root: str, number: str) -> None:
    folder = RoundFolder(root)
    agent = os.fork()
    if agent:
        sys.exit(_outlive(agent, folder, number))
    with folder.noting_full_disk(number):
        _run(folder, int(number))


def _outlive(agent: int, folder: RoundFolder, runner: str) -> int:
    """Without control groups, Slurm loses sight of a dead agent's commands, which would load the node for good."""
    signal.signal(signal.SIGTERM, lambda *_: _pass_on(agent))
    status = os.waitpid(agent, 0)[1]
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if status:
        for note in leftovers.end_all(folder, runner):
            print(note)
    if os.WIFSIGNALED(status):
        print("the agent was killed by signal {}".format(os.WTERMSIG(status)))
        return 128 + os.WTERMSIG(status)
    return os.WEXITSTATUS(status)


def _pass_on(agent: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(agent, signal.SIGTERM)


def _run(folder: RoundFolder, number: int) -> None:
    ledger = Ledger(folder)
    job = ledger.job(number)._replace(id=os.environ["SLURM_JOB_ID"])
    if job.ended_at is not None or folder.is_finished():
        return
    try:
        os.mkdir(folder.path("runners", job.number))
    except FileExistsError:
        print(RESTARTED)
        return
    ledger.mark(
        job.number, "began", {"id": job.id, "restarts": int(os.environ.get("SLURM_RESTART_COUNT", 0))}
    )
    runner = JobRunner(folder, job)
    runner.run()
    ledger.mark(job.number, "ended", {"terminated": runner.was_terminated()})


class JobRunner(Runner):
    def __init__(self, folder: RoundFolder, job: Job) -> None:
        super().__init__(folder, str(job.number), only=set(job.steps))
        self._queued_s = max(0.0, time.time() - job.created_at)
        self._whole_s = 60 * job.minutes
        # Slurm sets this from 23.02 on.
        self._ends_at = float(os.environ.get("SLURM_JOB_END_TIME") or time.time() + self._whole_s)
        self._nodes = node_names(os.environ["SLURM_JOB_NODELIST"])
        self._peers: Optional[Peers] = None
        self._lost_node: Optional[Unmeasured] = None
        self._has_claimed = False
        self._interval_s = self._steps()[0].interval_s
        self._started["details"] = dict(
            job_details(job),
            cluster=os.environ.get("SLURM_CLUSTER_NAME"),
            partition=os.environ.get("SLURM_JOB_PARTITION"),
            nodes=self._nodes,
        )

    def was_terminated(self) -> bool:
        return self._terminated

    def _start_sampler(self, stack: contextlib.ExitStack) -> None:
        self._started["queued_s"] = self._queued_s
        super()._start_sampler(stack)
        if len(self._nodes) > 1:
            try:
                self._peers = Peers(self.folder, self.name, len(self._nodes), self._interval_s, self.scope)
                stack.callback(self._peers.close)
            except OSError as error:
                print("srun cannot start the samplers: {}".format(error))

    def _run_steps(self, context: RunnerContext) -> None:
        until = time.monotonic() + _PEERS_PATIENCE_S
        while self._peers and not self._peers.wait(0.1) and time.monotonic() < until:
            self._interruption()
        super()._run_steps(context)

    def _claim(self, steps: List[Step]) -> List[Step]:
        """What does not fit, and all that is left when a node is lost, goes to the next job."""
        if self._lost_node or (self._has_claimed and not self._fits(steps)):
            return []
        claimed = super()._claim(steps)
        self._has_claimed = self._has_claimed or bool(claimed)
        return claimed

    def _fits(self, steps: List[Step]) -> bool:
        needed_s = sum(step.longest_s() for step in steps) + _SPARE_S
        if needed_s > self._whole_s:
            needed_s = self._whole_s * (1 - _FRESH_SHARE)
        return time.time() + needed_s <= self._ends_at

    def _execute(self, context: RunnerContext, step: Step) -> Json:
        if self._peers and step.interval_s != self._interval_s:
            self._interval_s = step.interval_s
            self._peers.tell("interval", step.interval_s)
        try:
            notes = self._check_peers()
        except Unmeasured as why:
            return why.as_json()
        kills = oom_kills()
        outcome = super()._execute(context, self._runnable(step))
        outcome["notes"] = [*outcome.get("notes", ()), *notes]
        script = JobPlacement.of(step).script
        if script:
            outcome["details"] = dict(self._started["details"], script=script)
        if outcome["status"] == "broken":
            self._end_everywhere(self.scope + "case/")
        verdict = self._verdict(step, outcome, oom_kills() > kills)
        return dict(outcome, killed_by=0, **verdict.as_json()) if verdict else outcome

    def _complete(self, step: Step, outcome: Json) -> None:
        if outcome.get("killed_by") == signal.SIGKILL:  # the job's last state may show that it was for memory
            Ledger(self.folder).mark(int(self.name), "killed-{}".format(step.number), {})
        super()._complete(step, outcome)

    def _check_peers(self) -> List[str]:
        """Holds the other nodes to the target's `expect`. Returns notes on those that gave no answer."""
        silent = []
        for node in self._nodes:
            facts = read_json(self.folder.path("runners", self.name, "hardware-{}.json".format(node)))
            if facts and self.plan.expect:
                given = [gpu for gpu in facts["gpus"] or () if gpu["uuid"] in facts["given"]]
                try:
                    requirements.expect(self.plan.expect, facts, given)
                except Unmeasured as why:
                    raise why.under(why.code, "on {}: ".format(node)) from None
            elif not facts and node != node_name():
                silent.append(node)
        note = "there is no telemetry from {}; see the job's log".format(", ".join(silent[:20]))
        return [note] if silent else []

    def _runnable(self, step: Step) -> Step:
        """Batch scripts begin with `cd $SLURM_SUBMIT_DIR`, and expect their files there."""
        env = dict(step.env, SLURM_SUBMIT_DIR=readable(self.folder.path("work", step.number)))
        placement = JobPlacement.of(step)
        script, chdir = placement.script, placement.chdir
        if not script:
            return step._replace(env=env)
        path = self.folder.path("work", "{}.sbatch".format(step.number))
        with open(path, "wb") as file:
            file.write(script.encode("utf-8"))
        # As the kernel would, but also on a file system that is mounted noexec.
        command = " ".join(
            map(shlex.quote, [*script.partition("\n")[0][2:].strip().split(None, 1), readable(path)])
        )
        command = "cd {}; {}".format(shlex.quote(chdir), command) if chdir else command
        # An empty setup gives it a login shell's exports, such as the function `module`.
        return step._replace(env=env, command=command, setup=step.setup or ":")

    def _end_everywhere(self, scope: str) -> None:
        """Tasks are slurmd's children, and one whose launcher was killed outright would run on."""
        if self._peers:
            self._peers.tell("end", scope)
        end_strays(scope)
        if self._peers and not self._terminated:
            self._peers.wait(20)

    def _verdict(self, step: Step, outcome: Json, oom_killed: bool) -> Optional[Unmeasured]:
        """What Slurm did to the case. Its exit code does not tell: srun exits 0 when it loses a node."""
        if outcome["status"] not in ("measured", "broken") or outcome.get("code") in _OWN_ENDINGS:
            return None
        folder, reason = self.folder.path("cases", step.number), outcome.get("reason") or ""
        logs = [os.path.join(folder, name) for name in names_in(folder) if name.endswith(".log")]
        said = " | ".join(last_lines(path, 50) for path in logs)
        lost = _LOST_NODE.search(said + last_lines(Ledger(self.folder).log(int(self.name)), 50))
        if lost:
            self._lost_node = Unmeasured(
                Reason.NODE_FAIL, "NODE_FAIL: the job lost {}; see `sinfo -R`".format(lost.group(1))
            )
            return self._lost_node
        if reason and (oom_killed or OUT_OF_MEMORY_WORDS.search(said)):
            return Unmeasured(Reason.OUT_OF_MEMORY, "OUT_OF_MEMORY: raise mem, since " + reason)
        # Slurm ends a job's steps before it tells the job. Only the job's state will say why.
        killed = outcome.get("killed_by") in (signal.SIGTERM, signal.SIGKILL) or _KILLED.search(said)
        until = time.monotonic() + (_SIGNAL_LAG_S if killed else 0)
        while not self._terminated and time.monotonic() < until:
            time.sleep(0.05)
        return (
            Unmeasured(Reason.TERMINATED, "Slurm ended the job while this case ran")
            if self._terminated
            else None
        )
