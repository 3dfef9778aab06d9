"""Watches rounds from the triggerer, so that a running benchmark holds no worker."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from airflow.triggers.base import BaseTrigger, TaskSuccessEvent, TriggerEvent

from nightbench.airflow.credentials import INSIDE_AIRFLOW
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.rounds import read_rounds
from nightbench.steps.watch import Watch

# An event that resumes a task sooner than this after it deferred can fail it with a "state mismatch".
_EARLIEST_RESUME_S = 10.0
# The event loop holds its tasks only weakly.
_cancelling: set[asyncio.Task[None]] = set()


class RoundTrigger(BaseTrigger):
    """`rounds` gives each target's round. Unless `resume` is set, a watch that lost no host ends its task itself."""

    def __init__(self, folder: str, rounds: dict[str, int], resume: bool = False) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.folder, self.rounds, self.resume = folder, rounds, resume

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{__name__}.RoundTrigger", {
            "folder": self.folder,
            "rounds": self.rounds,
            "resume": self.resume,
        }

    async def run(self) -> AsyncIterator[TriggerEvent]:
        began = time.monotonic()
        watches = await asyncio.to_thread(self._watches)
        await asyncio.gather(*(watch.until_ended() for watch in watches))
        if self.resume or await asyncio.to_thread(lambda: any(watch.losses() for watch in watches)):
            await asyncio.sleep(began + _EARLIEST_RESUME_S - time.monotonic())
            yield TriggerEvent("ended")
        else:
            yield TaskSuccessEvent()

    async def on_kill(self) -> None:
        # Airflow cancels the trigger again each second, this call included, and reaching a host can take longer.
        task = asyncio.create_task(self._cancel_if_failed())
        _cancelling.add(task)
        task.add_done_callback(_cancelling.discard)
        await asyncio.shield(task)

    async def _cancel_if_failed(self) -> None:
        # A trigger is also killed when its task is cleared, and when a stalled triggerer has been replaced.
        if await asyncio.to_thread(self._task_state) == "failed":
            await asyncio.gather(*(watch.cancel() for watch in await asyncio.to_thread(self._watches)))

    def _watches(self) -> list[Watch]:
        run = Run(RunFolder(self.folder))
        run.suite  # noqa: B018 - parsed here, off the triggerer's event loop
        return [
            Watch(run, read_rounds(run.folder, name)[number - 1], INSIDE_AIRFLOW)
            for name, number in self.rounds.items()
        ]

    def _task_state(self) -> str | None:
        from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

        ti = self.task_instance
        assert ti is not None
        states = RuntimeTaskInstance.get_task_states(ti.dag_id, task_ids=[ti.task_id], run_ids=[ti.run_id])
        state: str | None = states.get(ti.run_id, {}).get(ti.task_id)
        return state
