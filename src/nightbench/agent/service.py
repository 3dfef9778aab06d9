"""A server that a group of cases share."""

import contextlib
import os
import time
from typing import Callable, Dict, Optional

from . import keeping
from .containers.container import Container
from .context import RunnerContext
from .hardware import GpuUsers
from .plan import Plan, Step
from .reasons import COMMAND_FAILURES, Reason
from .shell import Command, Environment, Ran, exit_reason, never_began
from .state import Unmeasured
from .tails import FatalPatterns
from .text import last_lines

_TITLE = "the service"
_MAX_STARTS = 2
_ASK_EVERY_S = 0.1


class Service:
    def __init__(self, context: RunnerContext, plan: Plan, step: Step) -> None:
        assert step.service is not None
        self.group = step.service["group"]
        self._context, self._step, self._spec = context, step, step.service
        self._plan, self._shell = plan, context.shell
        self.container: Optional[Container] = None
        self._scope = context.scope + "service/"
        self.cwd = context.folder.path("work", context.runner + "-service")
        self._log = self.cwd + ".log"
        self._fatal = FatalPatterns(context.shell.logs, (), self.cwd)
        self._server: Optional[Command] = None
        self._pid: Optional[int] = None
        self._starts = self._copied = 0
        self._given_up: Optional[Unmeasured] = None
        self.gpu_users = GpuUsers()

    def ensure(self, extra: Dict[str, str], record: Callable[[str, Ran], None]) -> Optional[float]:
        """Returns the seconds until it was ready, if this was its first start."""
        if self._given_up:
            raise self._given_up
        if self._pid is not None:
            with contextlib.suppress(Unmeasured):
                self.watch()
                return None
            return self.ensure(extra, record)
        secrets = self._context.secret_values(self._step.secrets)
        gpus = self._context.hardware["gpus"] if self._step.wait_for_idle_s else ()
        try:
            with self.gpu_users.starting_service(gpus or ()):
                took_s = self._start({**self._spec["env"], **secrets, **extra}, record)
        except Unmeasured as why:
            self._halt()
            self._given_up = why
            raise
        return took_s if self._starts == 1 else None

    def recover(self, extra: Dict[str, str], record: Callable[[str, Ran], None]) -> None:
        """After a search has overloaded it on purpose: waits for its backlog, or else starts it anew."""
        self._starts, self._given_up = 0, None
        try:
            if self._pid is not None:
                self._await_ready(time.monotonic())
        except Unmeasured:
            self._context.shell.interruption()
            self._halt()
        self.ensure(extra, record)
        self._starts = 1

    def catch_up(self) -> None:
        self.watch(to_the_end=True)

    def watch(self, to_the_end: bool = False) -> bool:
        try:
            if to_the_end:
                self._fatal.catch_up()
            more = self._fatal.check()
            code = None if self._pid is None else self._shell.processes.exit_code(self._pid)
            # A command that exits 0 has put its server in the background.
            if code or (code == 0 and not self._shell.processes.any_in(self._scope + "server/")):
                self._fatal.catch_up()
                died = exit_reason(_TITLE, code, self._log, self._log).under(Reason.SERVICE_DIED)
                raise (self._server and never_began(self._server)) or died
        except Unmeasured as why:
            self._halt()
            if self._starts >= _MAX_STARTS:
                reason = "the service died twice, so its other cases were not run: "
                self._given_up = why.under(Reason.SERVICE_DIED, reason)
            raise
        return more

    def copy_log(self, destination: str) -> None:
        """What it wrote since the last case."""
        if os.path.exists(self._log):
            # Places count as if the log had never been cut.
            left_out = self._context.shell.logs.left_out(self._log)
            start = self._copied - left_out
            start = start if not left_out or start > keeping.END_BYTES else 0
            self._copied = keeping.copy_part(self._log, destination, start) + left_out

    def stop(self) -> None:
        self._halt()
        keeping.remove(self.cwd)
        keeping.unlink(self._log)

    def _halt(self) -> None:
        if self.container:
            self.container.close()
        self._context.host.end(self._scope)
        self._pid = None
        self.gpu_users.forget_service()

    def _start(self, own: Dict[str, str], record: Callable[[str, Ran], None]) -> float:
        self._starts += 1
        keeping.fresh_folder(self.cwd, self._context.bundled(self._step.files))
        env, shell = self._enter(own, record), self._shell
        self._fatal = FatalPatterns(shell.logs, self._step.fail_on, self.cwd, [self._log, *self._step.logs])
        script, scope = self._spec["command"], self._scope + "server/"
        self._server = Command(_TITLE, script, scope, self.cwd, env, self._log, self._log, login=True)
        began = time.monotonic()
        self._pid = shell.start(self._server)
        return self._await_ready(began)

    def _enter(self, own: Dict[str, str], record: Callable[[str, Ran], None]) -> Environment:
        """Starts its container, if it has one. Returns the server's environment."""
        env, spec = self._context.env.plus(own), self._spec.get("container")
        if not spec:
            return env
        self.container = Container(self._context, self._plan, self._step, spec, self._scope, self._log)
        self.container.open(env, self.cwd, [], lambda name, ran: record("service " + name, ran))
        self._shell = self.container.shell
        return self.container.env.plus({**own, **self.container.gpu_variables})

    def _await_ready(self, began: float) -> float:
        assert self._server is not None
        shell, server, limit_s = self._shell, self._server, self._spec["ready_timeout_s"]
        answer, scope = os.path.join(self.cwd, ".ready.log"), self._scope + "ready/"
        ready = Command("ready", self._spec["ready"], scope, self.cwd, server.env, answer, answer)
        watches = [shell.interruption, self.watch]
        while time.monotonic() - began < limit_s:
            ran = shell.run(ready, min(60, limit_s - (time.monotonic() - began)), watches)
            shell.processes.keep(server.scope)
            shell.processes.end(ready.scope)
            if ran.why is None:
                return time.monotonic() - began
            if ran.why.code not in COMMAND_FAILURES:
                raise ran.why
            shell.wait(min(1.0, _ASK_EVERY_S + (time.monotonic() - began) / 100), watches)
        reason = (
            "the service was not ready within {:g}s; raise ready_timeout, or see service.log. It said: {}"
        )
        raise never_began(server, "hung") or Unmeasured(
            Reason.SERVICE_NOT_READY,
            reason.format(limit_s, last_lines(self._log) or last_lines(answer, 1) or "nothing"),
        )
