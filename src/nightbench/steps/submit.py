"""Opens a round on a target, and starts it."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nightbench.agent.plan import Plan, Step
from nightbench.errors import TargetError
from nightbench.presentation.wording import counted
from nightbench.run.failures import read_failures
from nightbench.run.profiles import PROFILE
from nightbench.run.record import Run
from nightbench.run.rounds import Probe, Round, Site, read_probes, read_rounds, site_folder, write_round
from nightbench.steps.credentials import Credentials
from nightbench.steps.planning import (
    DEFAULT_INTERVAL_S,
    Wanted,
    build_plan,
    first_attempts,
    telemetry_setting,
)
from nightbench.steps.sites import BRIEF_PATIENCE_S, Sites, loss_from, patiently
from nightbench.suite.identity import site_name

log = logging.getLogger(__name__)

_OBSERVER_START_S = 30
_OBSERVER_SPARE_S = 3600


async def submit(run: Run, target: str, credentials: Credentials, occasion: str) -> Round:
    """On a new `occasion`, opens a new attempt for each case that has neither passed nor failed.

    After the whole run was cleared, those that had failed get one too.
    """
    rounds = read_rounds(run.folder, target)
    round_ = next((e for e in rounds if (e.occasion, e.snapshot) == (occasion, run.info.snapshot)), None)
    if round_ is None:
        wanted = list(first_attempts(run, target, read_probes(run.folder, target)))
        if rounds:
            wanted = await _still_wanted(run, target, credentials, wanted)
        round_ = open_round(run, target, occasion, wanted)
    await start_round(run, round_, credentials)
    return round_


async def _still_wanted(
    run: Run, target: str, credentials: Credentials, wanted: list[Wanted]
) -> list[Wanted]:
    # These bring numpy, which the first round can do without.
    from nightbench.steps.attempts import read_attempts
    from nightbench.steps.collect import collect

    await collect(run, target, credentials)
    standing, failures = read_attempts(run, [target]).standing(), read_failures(run)
    settled = {e.planned_place for e in standing if e.status in ("passed", "failed")}
    settled -= {e.planned_place for e in standing if e.status == "broken" or e.key in failures}
    attempts = last_attempts(planned_steps(run, target))
    return [
        replace(each, attempt=attempts.get((each.host, each.case.id), 0) + 1)
        for each in wanted
        if (target, each.host, each.case.id) not in settled
    ]


def planned_steps(run: Run, target: str, profiled: bool = False) -> list[Step]:
    """Of all its rounds. Profiled steps are numbered apart, so they leave no gap among the attempts."""
    sites = (site for round_ in read_rounds(run.folder, target) for site in round_.measuring())
    return [step for site in sites for step in site.plan(run.folder).steps if bool(step.profile) == profiled]


def last_attempts(planned: Sequence[Step]) -> dict[tuple[str, str], int]:
    """The highest attempt, by host and case."""
    attempts: dict[tuple[str, str], int] = {}
    for step in planned:
        key = (step.host, step.planned_case)
        attempts[key] = max(step.attempt, attempts.get(key, 0))
    return attempts


def open_round(
    run: Run, target: str, occasion: str, wanted: Sequence[Wanted], deadline: float | None = None
) -> Round:
    """Records the target's next round. Without a `deadline` (Unix time) it has the suite's."""
    rounds, probes = read_rounds(run.folder, target), read_probes(run.folder, target)
    number, snapshot = len(rounds) + 1, run.info.snapshot
    by_site: dict[str, list[Wanted]] = {}
    for each in wanted:
        by_site.setdefault(each.site, []).append(each)
    plans = [build_plan(run, number, each) for each in by_site.values()]
    sites = [
        Site(site_folder(target, number, host), target, host, reached=probes.get(host, Probe()).loss is None)
        for host in by_site
    ]
    longest_s = max(
        (plan.queue_timeout_s + sum(s.longest_s() for s in plan.steps) for plan in plans), default=0
    )
    for observed, interval_s in _observed(run, wanted).items():
        for host in run.suite.settings.targets[observed].host_keys():
            name = site_name(observed, host)
            sites.append(
                Site(site_folder(target, number, f"observe {name}"), observed, host, True, observes=True)
            )
            plans.append(
                Plan(run.info.run_id, run.info.suite, target, name, number, [], observe_s=interval_s)
            )
    if deadline is None and run.suite.settings.deadline:
        # A person who clears a task asks for more measuring, so only the first round counts from the run's start.
        # A backfill's start is the date of its commit.
        from_start = number == snapshot == 1 and run.info.trigger != "backfill"
        start = run.info.started_at.timestamp() if from_start else time.time()
        deadline = start + run.suite.settings.deadline
    observe_until = time.time() + longest_s + _OBSERVER_SPARE_S
    round_ = Round(target, number, occasion, tuple(sites), deadline, observe_until, snapshot)
    if not any(each.snapshot == snapshot for each in rounds):
        _spare_refusing_hosts(run, round_, probes)
    write_round(run.folder, round_, plans)
    return round_


def _observed(run: Run, wanted: Sequence[Wanted]) -> dict[str, float]:
    intervals: dict[str, float] = {}
    for each in wanted:
        observed = telemetry_setting(run.suite, each.case, "from_")
        if observed and observed != each.case.target and each.purpose != PROFILE:
            interval_s = telemetry_setting(run.suite, each.case, "interval") or DEFAULT_INTERVAL_S
            intervals[observed] = min(interval_s, intervals.get(observed, interval_s))
    return intervals


def _spare_refusing_hosts(run: Run, round_: Round, probes: Mapping[str, Probe]) -> None:
    """A login that was refused a moment ago is not tried again: that locks accounts."""
    for site in round_.measuring():
        loss = probes.get(site.host, Probe()).loss
        if loss and loss.permanent:
            site.lose(run.folder, loss)


async def start_round(run: Run, round_: Round, credentials: Credentials) -> None:
    sites = Sites(run, credentials)
    # A target's only host has had its wait in `detect_hardware`.
    hosts = run.suite.settings.targets[round_.target].host_keys()
    waits = sites.waits_for_silent_hosts() and len(hosts) > 1

    async def start(site: Site) -> None:
        if site.loss(run.folder) or site.is_collected(run.folder):
            return
        name, work = site_name(site.target, site.host), sites.work(round_, site.plan(run.folder))
        async with sites.turn, sites.backend(site.target, site.host) as backend:
            try:
                progress = await patiently(lambda: backend.advance(work), BRIEF_PATIENCE_S, name)
                until = time.monotonic() + _OBSERVER_START_S
                while (
                    site.observes
                    and not (progress.readings or progress.finished)
                    and time.monotonic() < until
                ):
                    progress = await backend.advance(work, 0.3)
            except TargetError as error:
                log.error("%s: %s", name, error)
                # Any other host is left to `watch`, which can wait without holding a worker.
                if error.permanent or not (site.reached or waits) or site.observes:
                    site.lose(run.folder, loss_from(error))
                return
        log.info(
            "%s: %s", name, "sampling" if site.observes else f"started {counted(progress.total, 'case')}"
        )

    await asyncio.gather(*(start(site) for site in round_.sites if site.observes))
    await asyncio.gather(*map(start, round_.measuring()))
