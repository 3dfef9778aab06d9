"""The steps from `detect_hardware` to `watch`, for a caller that is not a DAG."""

import asyncio

from nightbench.run.record import Run
from nightbench.steps.credentials import Credentials
from nightbench.steps.detect import detect_hardware
from nightbench.steps.submit import submit
from nightbench.steps.watch import Tell, Watch


async def measure(run: Run, credentials: Credentials, occasion: str, tell: Tell) -> None:
    async def on_target(target: str) -> None:
        await detect_hardware(run, target, credentials)
        round_ = await submit(run, target, credentials, occasion)
        await Watch(run, round_, credentials, tell).until_ended()

    await asyncio.gather(*map(on_target, run.targets()))
