"""Opens the back end of a round's site, and decides how long to keep trying it."""

import asyncio
import contextlib
import logging
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from nightbench.agent.plan import Plan
from nightbench.agent.reasons import Reason
from nightbench.backends.protocol import Backend, Payload, Work, open_backend
from nightbench.errors import NightbenchError, TargetError
from nightbench.run import record
from nightbench.run.record import Run
from nightbench.run.rounds import Loss, Round
from nightbench.steps.credentials import Credentials
from nightbench.steps.one_machine import Refusing, refusal
from nightbench.steps.secrets import kept_from_strangers, look_up

log = logging.getLogger(__name__)
T = TypeVar("T")

# More logins at once than this run into sshd's MaxStartups, also on a jump host.
AT_ONCE = 8
# For a host that has never answered. One with started work gets the target's `lost_after`.
BRIEF_PATIENCE_S = 4.0
_LONGEST_PAUSE_S = 20.0


class Sites:
    def __init__(self, run: Run, credentials: Credentials) -> None:
        self.run = run
        self.turn = asyncio.Semaphore(AT_ONCE)
        self._credentials = credentials
        self._access = credentials.access(run.folder.read(run.file(record.AGENT_FILE)))
        if run.info.gate:
            self._access = replace(self._access, withheld=kept_from_strangers(run.suite))

    @contextlib.asynccontextmanager
    async def backend(self, target: str, host: str) -> AsyncIterator[Backend]:
        settings = self.run.suite.settings.targets[target]
        refused = await asyncio.to_thread(refusal, self.run, target) if settings.is_callers_machine else None
        backend: Backend = Refusing(refused) if refused else open_backend(settings, host, self._access)
        try:
            yield backend
        finally:
            await backend.close()

    def lost_after_s(self, target: str) -> float:
        return self.run.suite.settings.targets[target].lost_after

    def waits_for_silent_hosts(self) -> bool:
        """A person who triggers a run wants to hear of a dead host at once. A night is worth a wait."""
        return self.run.info.trigger == "scheduled"

    def work(self, round_: Round, plan: Plan) -> Work:
        async def load_payload() -> Payload:
            try:
                secrets = await look_up(plan.secret_sources(), self._credentials)
            except NightbenchError as error:
                raise TargetError(str(error), Reason.MISSING_SECRET, permanent=True) from None
            deadline = round_.observe_until if plan.observe_s else round_.deadline
            return Payload(
                await asyncio.to_thread(self._bundle, plan), secrets, deadline and deadline - time.time()
            )

        return Work(plan, load_payload)

    def _bundle(self, plan: Plan) -> bytes:
        """Gzipped tars, one after another, which the agent reads as one."""
        revisions = dict.fromkeys(step.revision for step in plan.steps if step.revision)
        names = [self.run.file(record.BUNDLE_FILE), *map(record.source_file, revisions)]
        return b"".join(map(self.run.folder.read, names))


async def patiently(call: Callable[[], Awaitable[T]], patience_s: float, what: str) -> T:
    """Tries again, ever less often, until the target has failed for `patience_s` on end."""
    give_up_at, pause_s = time.monotonic() + patience_s, 1.0
    while True:
        try:
            return await call()
        except TargetError as error:
            if error.permanent or time.monotonic() + pause_s > give_up_at:
                raise
            log.warning("%s: %s. Trying again for %.0fs.", what, error, give_up_at - time.monotonic())
        await asyncio.sleep(pause_s * random.uniform(0.8, 1))
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def loss_from(error: TargetError) -> Loss:
    return Loss(error.code, str(error), error.permanent)
