"""Moves a round on, and tells how far it has come."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from nightbench.backends.protocol import Backend, Progress, Work
from nightbench.errors import TargetError
from nightbench.presentation.wording import line
from nightbench.run.record import Run
from nightbench.run.rounds import Loss, Round, Site
from nightbench.steps.credentials import Credentials
from nightbench.steps.publishing import Publisher
from nightbench.steps.sites import AT_ONCE, Sites, loss_from, patiently
from nightbench.steps.time_left import Durations, TimeLeft
from nightbench.suite.identity import site_name
from nightbench.suite.values import describe_seconds
from nightbench.telemetry.latest import Fault, describe_latest, faults_in
from nightbench.telemetry.records import gpus_named

log = logging.getLogger(__name__)

Tell = Callable[[str, Progress], None]

_LONGEST_POLL_S = 20.0


def log_progress(name: str, progress: Progress) -> None:
    if progress.total:
        log.info("%s: %s", name, describe_progress(progress))
    for node, reading in progress.readings.items():
        if reading.keys() - {"faults"}:
            log.info("%s: on %s: %s", name, node, describe_latest(reading))


def describe_progress(progress: Progress) -> str:
    if progress.finished:
        return f"ended, with {progress.done} of {progress.total} cases run"
    words = f"case {min(progress.done + 1, progress.total)} of {progress.total}"
    rest = describe_activity(progress)
    return f"{words}{': ' if progress.left_s is None else ', '}{rest}" if rest else words


def describe_activity(progress: Progress) -> str:
    """The time that is left, where that is known, and what runs or waits now."""
    left = "" if progress.left_s is None else f"about {describe_seconds(progress.left_s)} left"
    doing = "; ".join(filter(None, [", ".join(progress.running[:4]), progress.waiting]))
    return ": ".join(filter(None, [left, doing]))


class Watch:
    def __init__(self, run: Run, round_: Round, credentials: Credentials, tell: Tell = log_progress) -> None:
        self._run, self._round, self._tell = run, round_, tell
        self._sites = Sites(run, credentials)
        self._durations = Durations(run.info, round_.target)
        self._publisher = Publisher(run.folder, round_)
        self._told_faults: dict[tuple[str, str], set[Fault]] = {}

    async def until_ended(self, limit_s: float | None = None) -> bool:
        """False if the round is still going after about `limit_s`."""
        until = None if limit_s is None else time.monotonic() + limit_s
        await asyncio.to_thread(self._durations.recall)
        async with self._publisher.publishing():
            ended = await self._follow_all(until)
        if ended:
            await asyncio.to_thread(self._durations.keep)
        return ended

    async def _follow_all(self, until: float | None) -> bool:
        observers = [
            asyncio.ensure_future(self._follow(site, until)) for site in self._round.sites if site.observes
        ]
        try:
            return all(await asyncio.gather(*(self._follow(site, until) for site in self._round.measuring())))
        finally:
            for task in observers:
                task.cancel()
            await asyncio.gather(*observers, return_exceptions=True)

    def losses(self) -> dict[str, Loss]:
        found = {
            site_name(site.target, site.host): site.loss(self._run.folder) for site in self._round.measuring()
        }
        return {name: loss for name, loss in found.items() if loss}

    async def cancel(self) -> None:
        async def stop(site: Site) -> None:
            if work := await asyncio.to_thread(self._open_work, site):
                async with self._sites.turn, self._sites.backend(site.target, site.host) as backend:
                    try:
                        await backend.cancel(work)
                    except TargetError as error:
                        log.warning("%s: not cancelled yet: %s", site_name(site.target, site.host), error)

        await asyncio.gather(*map(stop, self._round.sites))

    def _open_work(self, site: Site) -> Work | None:
        if site.loss(self._run.folder) or site.is_collected(self._run.folder):
            return None
        return self._sites.work(self._round, site.plan(self._run.folder))

    async def _follow(self, site: Site, until: float | None) -> bool:
        work = await asyncio.to_thread(self._open_work, site)
        if work is None:
            return True
        name, began = site_name(site.target, site.host), time.monotonic()
        time_left = TimeLeft(work.plan, self._durations, self._round.deadline)
        async with self._sites.backend(site.target, site.host) as backend:
            while True:
                # Often at first, so that a short run is followed closely, and then ever more rarely.
                wait_s = min(_LONGEST_POLL_S, 1 + (time.monotonic() - began) / 8)
                wait_s = wait_s if until is None else max(0, min(wait_s, until - time.monotonic()))
                patience_s = self._patience_s(site) if until is None else 0
                try:
                    progress = await patiently(
                        partial(self._advance, backend, work, wait_s), patience_s, name
                    )
                except TargetError as error:
                    if until is not None and not error.permanent:
                        return False
                    log.error("%s: given up: %s", name, error)
                    await asyncio.to_thread(site.lose, self._run.folder, loss_from(error))
                    self._publisher.lost(site, str(error))
                    return True
                progress = replace(progress, left_s=time_left.after(progress))
                self._warn_of_faults(name, progress)
                self._tell(name, progress)
                self._publisher.heard(site, work.plan, progress)
                if progress.finished or (until is not None and time.monotonic() >= until):
                    return progress.finished

    def _patience_s(self, site: Site) -> float:
        patience_s, deadline = self._sites.lost_after_s(site.target), self._round.deadline
        return patience_s if deadline is None else min(patience_s, max(30, deadline - time.time()))

    async def _advance(self, backend: Backend, work: Work, wait_s: float) -> Progress:
        due = time.monotonic() + wait_s
        if len(self._round.sites) <= AT_ONCE:
            progress = await backend.advance(work, wait_s)
        else:
            async with self._sites.turn:
                progress = await backend.advance(work)
        if not progress.finished:
            await asyncio.sleep(due - time.monotonic())
        return progress

    def _warn_of_faults(self, name: str, progress: Progress) -> None:
        for node, reading in progress.readings.items():
            told = self._told_faults.setdefault((name, node), set())
            new = sorted(faults_in(reading) - told)
            told.update(new)
            for reason in dict.fromkeys(fault.reason for fault in new):
                gpus = gpus_named(sorted({fault.gpu_index for fault in new if fault.reason == reason}))
                log.warning("%s: %s on %s: %s; see dmesg there", name, gpus, line(node), reason)
