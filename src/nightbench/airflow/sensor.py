"""The task that waits for a target's cases."""

import asyncio
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseSensorOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from nightbench.airflow.base import RETRIES, run_of
from nightbench.airflow.credentials import INSIDE_AIRFLOW
from nightbench.run.record import Run
from nightbench.run.rounds import Round, read_rounds

if TYPE_CHECKING:
    from nightbench.steps.watch import Watch

# A run this short ends sooner than deferring would take.
_FIRST_LOOK_S = 1.5


class TelemetrySensor(BaseSensorOperator):
    """Moves a target's work on, and logs progress and live readings until it ends. Fails if a host was lost.

    It always defers. Time limits belong to the suite, since the target enforces them with Airflow down.
    """

    def __init__(self, *, target: str, run_name: str = "", **kwargs: Any) -> None:
        super().__init__(**(RETRIES | kwargs))
        self.target, self.run_name = target, run_name

    def execute(self, context: Context) -> None:
        from nightbench.airflow.trigger import RoundTrigger

        run, round_, watch = self._watch(context)
        look_s = 0 if run.suite.settings.targets[self.target].caller_measures else _FIRST_LOOK_S
        if not asyncio.run(watch.until_ended(look_s)):
            self.defer(
                trigger=RoundTrigger(run.folder.url, {self.target: round_.number}),
                method_name="execute_complete",
            )
        _fail_on_losses(watch)

    def execute_complete(self, context: Context, event: Any = None) -> None:
        _fail_on_losses(self._watch(context)[2])

    def _watch(self, context: Context) -> tuple[Run, Round, "Watch"]:
        from nightbench.steps.watch import Watch

        run = run_of(context, self.run_name)
        rounds = read_rounds(run.folder, self.target) if run else []
        if run is None or not rounds:
            raise AirflowSkipException(f'nothing was submitted to the target "{self.target}"')
        return run, rounds[-1], Watch(run, rounds[-1], INSIDE_AIRFLOW)


def _fail_on_losses(watch: "Watch") -> None:
    if losses := watch.losses():
        raise AirflowFailException("\n".join(f"{name}: {loss.reason}" for name, loss in losses.items()))
