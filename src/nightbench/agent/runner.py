"""Runs a plan's steps on this node, one after another."""

import contextlib
import os
import re
import signal
import socket
import time
from typing import Collection, Dict, List, Optional, Tuple

from . import hardware, keeping, sampling, secrets
from .case import CaseRunner
from .configuration.recorder import Recorder
from .context import RunnerContext
from .launch import agent_command, detach
from .locks import open_host_lock, try_lock
from .plan import Json, Step, together
from .processes import Processes
from .reasons import COMMAND_FAILURES, Reason
from .sampling.stream import LATE_XID_S
from .service import Service
from .shell import HOOK_LIMIT_S, Command, Environment, Shell, exported, lost_exports
from .state import RoundFolder, Unmeasured, cancelled, disk_full, os_error_code, past_deadline, write_json
from .text import last_lines, native

_SAMPLER_PATIENCE_S = 25.0
_VERSION_LIMIT_S = 120.0
_LONGEST_REASON = 600
_TRUE_ANYWAY = (Reason.DISK_FULL, Reason.CANCELLED, Reason.DEADLINE, Reason.TERMINATED)


def node_name() -> str:
    return re.sub(r"[^\w.-]", "_", os.environ.get("SLURMD_NODENAME") or socket.gethostname(), flags=re.ASCII)


class Runner:
    """Several may share a round: each step is claimed by one. `name` must differ between them.

    `only` limits it to some step numbers.
    """

    def __init__(self, folder: RoundFolder, name: str, only: Optional[Collection[int]] = None) -> None:
        self.folder, self.name, self.plan = folder, name, folder.plan()
        self.scope = "{}{}/".format(folder.scope, name)
        self._only = only
        self._limits = folder.limits()
        self._samples = folder.path("runners", name, "telemetry", node_name())
        self._terminated = False
        self._xids_due_by = 0.0
        self._secrets: Dict[str, str] = {}
        self._notes: List[str] = []  # for every case
        self._service: Optional[Service] = None
        self._recorder: Optional[Recorder] = None
        self._unprofiled: Dict[Tuple[str, Optional[str]], Json] = {}
        self._side: Optional[Tuple[Dict[str, str], Environment]] = None
        self._started: Json = {"runner": name, "node": node_name()}

    def run(self) -> Optional[Unmeasured]:
        """Returns why it stopped early, if it did. Steps that it did not reach stay unclaimed."""
        os.makedirs(self._samples, exist_ok=True)
        signal.signal(signal.SIGTERM, self._terminate)
        try:
            with contextlib.ExitStack() as stack:
                try:
                    context = self._open(stack)
                except Unmeasured as why:
                    self._interruption()
                    self.folder.require_room()
                    self._break_all(why)
                    return None
                self._run_steps(context)
                self._await_late_xids()
                while self.plan.observe_s:
                    context.shell.wait(60, [self._interruption])
        except Unmeasured as why:
            return why
        return None

    def _terminate(self, *_signal: object) -> None:
        self._terminated = True

    def _interruption(self) -> bool:
        if self.folder.is_cancelled():
            raise cancelled()
        if self._terminated:
            raise Unmeasured(Reason.TERMINATED, "the agent was told to stop (SIGTERM) while this case ran")
        if self._limits["deadline"] is not None and time.time() > self._limits["deadline"]:
            raise past_deadline()
        return False

    def _report(self, waiting: str) -> None:
        write_json(self.folder.path("runners", self.name, "status.json"), {"waiting": waiting})

    def _steps(self) -> List[Step]:
        return [step for step in self.plan.steps if self._only is None or step.number in self._only]

    def _break_all(self, why: Unmeasured) -> None:
        for step in self._steps():
            if self.folder.claim(step, **self._started):
                self._complete(step, why.as_json())

    def _open(self, stack: contextlib.ExitStack) -> RunnerContext:
        if self.plan.lock:
            stack.callback(os.close, self._lock_host(self.plan.lock))
        self._started["queued_s"] = max(0.0, time.time() - self._limits["installed_at"])
        # Before this process adopts orphans, so that a case which leaves nothing behind costs no search.
        self._start_sampler(stack)
        facts = hardware.probe()
        self._save(facts)
        host = Processes()
        shell = Shell(host, self._interruption)
        stack.callback(shell.processes.end, self.scope)
        shell.processes.keep("sampler/")
        sources = self.plan._replace(steps=self._steps()).secret_sources()
        self._secrets = secrets.resolve(self.folder, self.name, sources)
        cache = os.path.join(self.folder.workdir, "cache", native(self.plan.suite))
        os.makedirs(cache, exist_ok=True)
        context = RunnerContext(
            self.folder,
            self.name,
            self.scope,
            shell,
            Environment(dict(os.environ), {}),
            facts,
            self._secrets,
            host,
        )
        env = context.env.plus({**context.secret_values(self.plan.secrets), "NIGHTBENCH_CACHE": cache})
        if all(step.suite_env is None for step in self.plan.steps):
            env = self._set_up(shell, env, self.plan.env)
        context = context._replace(env=env)
        self._save(
            dict(
                facts,
                versions={
                    name: self._version(context, script) for name, script in self.plan.versions.items()
                },
            )
        )
        until = time.monotonic() + _SAMPLER_PATIENCE_S
        while not self._sampler_says("ready", "stopped") and time.monotonic() < until:
            shell.wait(0.01, [self._interruption])
        return context

    def _save(self, facts: Json) -> None:
        write_json(self.folder.path("runners", self.name, "hardware.json"), dict(facts, node=node_name()))

    def _lock_host(self, path: str) -> int:
        lock, until = open_host_lock(path), time.monotonic() + self.plan.queue_timeout_s
        if not try_lock(lock):
            self._report("waiting for another suite on this host to finish ({})".format(path))
            while not try_lock(lock):
                self._interruption()
                if time.monotonic() > until:
                    reason = "another suite held {} for {:g}s; raise queue_timeout, or move one schedule"
                    raise Unmeasured(Reason.QUEUE_TIMEOUT, reason.format(path, self.plan.queue_timeout_s))
                time.sleep(0.1)
            self._report("")
        return lock

    def _sampler_says(self, *names: str) -> bool:
        return any(os.path.exists(os.path.join(self._samples, name)) for name in names)

    def _start_sampler(self, stack: contextlib.ExitStack) -> None:
        def stop() -> None:
            with contextlib.suppress(OSError), open(os.path.join(self._samples, "stop"), "wb"):
                until = time.monotonic() + 5
                while not self._sampler_says("stopped") and time.monotonic() < until:
                    time.sleep(0.01)

        interval_s = self.plan.observe_s or min([step.interval_s for step in self._steps()[:1]], default=0.2)
        # A host that is only observed has no processes of ours, so none of its load counts as foreign.
        owner, scope = ("", "") if self.plan.observe_s else (os.getpid(), self.scope)
        detach(
            agent_command("sample", self._samples, interval_s, owner, scope),
            self.folder.path("logs", "sampler.log"),
        )
        stack.callback(stop)

    def _set_up(self, shell: Shell, env: Environment, suite_env: Dict[str, str]) -> Environment:
        env = env.plus({**suite_env, **env.pinned})
        if not self.plan.setup:
            return env
        cwd, log = self.folder.path("work", self.name), self.folder.path("runners", self.name, "setup.log")
        keeping.fresh_folder(cwd)
        command = Command(
            "the suite's setup", self.plan.setup, self.scope + "setup/", cwd, env, log, log, login=True
        )
        ran = shell.run(command, HOOK_LIMIT_S, [self._interruption], cwd + ".exports")
        shell.processes.keep(command.scope)
        self._notes = [] if ran.why else lost_exports(command.name, cwd + ".exports")
        env = exported(cwd + ".exports", env)
        if ran.why:
            raise ran.why.under(Reason.SETUP_FAILED) if ran.why.code in COMMAND_FAILURES else ran.why
        return env

    def _on_side(self, context: RunnerContext, step: Step) -> RunnerContext:
        """The suite's setup may install what a variable names, so it runs again whenever the side changes."""
        if step.suite_env is None:
            return context
        if self._side is None or self._side[0] != step.suite_env:
            self._side = None
            context.shell.processes.end(self.scope + "setup/")
            self._side = (step.suite_env, self._set_up(context.shell, context.env, step.suite_env))
        return context._replace(env=self._side[1])

    def _version(self, context: RunnerContext, script: str) -> Optional[str]:
        out, err = (self.folder.path("work", self.name + end) for end in (".version", ".version-errors"))
        command = Command(
            "versions", script, self.scope + "version/", self.folder.path("work"), context.env, out, err
        )
        ran = context.shell.run(command, _VERSION_LIMIT_S, [self._interruption])
        context.shell.processes.end(command.scope)
        said = None if ran.why else last_lines(out, 5) or last_lines(err, 5)
        for path in (out, err):
            os.remove(path)
        return self._presentable(said) if said else None

    def _run_steps(self, context: RunnerContext) -> None:
        try:
            for steps in together(self._steps()):
                self._interruption()
                for step in self._claim(steps):
                    # A profiler that failed, or hung, is not given the case's further turns.
                    outcome = self._unprofiled.get((step.case, step.side)) or self._execute(context, step)
                    if step.profile and outcome["status"] != "measured":
                        self._unprofiled[step.case, step.side] = outcome
                    self._complete(step, outcome)
        finally:
            self._stop_service_unless(None)

    def _await_late_xids(self) -> None:
        """Keeps the samplers for a moment if the last case broke. After any other they run on anyway."""
        while time.monotonic() < self._xids_due_by and not (self._terminated or self.folder.is_cancelled()):
            time.sleep(0.05)

    def _claim(self, steps: List[Step]) -> List[Step]:
        """On a full disk this runner ends, which leaves the remaining steps to one that has room."""
        if os.path.exists(self.folder.path("cases", steps[-1].number)):
            return []
        self.folder.require_room()
        claimed = []
        for step in steps:
            if self.folder.claim(step, **self._started):
                claimed.append(step)
            elif step.number not in self.folder.done():  # its runner is about to take the other side too
                break
        return claimed

    def _stop_service_unless(self, step: Optional[Step]) -> None:
        group = step.service["group"] if step and step.service else None
        if self._service and self._service.group != group:
            self._service.stop()
            self._service = None

    def _execute(self, context: RunnerContext, step: Step) -> Json:
        sampling.set_interval(self._samples, step.interval_s)
        self._stop_service_unless(step)
        started_at, began = time.time(), time.monotonic()
        try:
            context = self._on_side(context, step)
            if step.service and not self._service:
                self._service = Service(context, self.plan, step)
            self._recorder = self._recorder or Recorder(context, self.plan)
            outcome = CaseRunner(context, self.plan, step, self._service, self._report, self._recorder).run()
        except Unmeasured as why:
            outcome = why.as_json()
        except OSError as error:
            reason = "the agent could not run the case: {}; check the target's workdir".format(error)
            outcome = Unmeasured(os_error_code(error), reason).as_json()
        if outcome["status"] == "broken" and outcome["code"] not in _TRUE_ANYWAY and self.folder.is_full():
            # A command that cannot write cannot log why, either.
            outcome.update(disk_full(outcome["reason"]).as_json())
        has_nvml = any(gpu["source"] == "nvml" for gpu in context.hardware["gpus"] or ())
        if has_nvml and outcome["status"] == "broken" and outcome.get("phases"):
            self._xids_due_by = time.monotonic() + LATE_XID_S
        return dict(outcome, started_at=started_at, duration_s=time.monotonic() - began)

    def _presentable(self, text: str) -> str:
        text = secrets.masked(text, self._secrets.values())
        return (
            text
            if len(text) <= _LONGEST_REASON
            else text[: _LONGEST_REASON // 2] + " ... " + text[-_LONGEST_REASON // 2 :]
        )

    def _complete(self, step: Step, outcome: Json) -> None:
        outcome.pop("killed_by", None)
        if outcome.get("reason"):
            outcome["reason"] = self._presentable(outcome["reason"])
        outcome["notes"] = [self._presentable(note) for note in (*self._notes, *outcome.get("notes", ()))]
        self.folder.complete(step.number, {**self._started, **outcome})
