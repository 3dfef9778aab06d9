"""Ends a target's rounds, and brings their raw files into the run folder."""

import asyncio
import contextlib
import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nightbench.agent.plan import Json, Plan, Step
from nightbench.agent.reasons import Reason
from nightbench.agent.state import MEASURED_FILE, cancelled
from nightbench.backends.protocol import Backend, Releasing, Work
from nightbench.errors import TargetError
from nightbench.run.executions import SAMPLES_FILE
from nightbench.run.profiles import step_folder
from nightbench.run.record import Run
from nightbench.run.rounds import Round, Site, execution_folder, read_rounds
from nightbench.steps.configurations import keep_configurations
from nightbench.steps.credentials import Credentials
from nightbench.steps.planning import cases_on, telemetry_setting
from nightbench.steps.profile_files import keep_profiles
from nightbench.steps.reported import Reported, checked_facts, checked_report, read_object
from nightbench.steps.sites import Sites, loss_from, patiently
from nightbench.suite.identity import site_name
from nightbench.telemetry.reading import read_stream
from nightbench.telemetry.samples import Samples

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Observed:
    """What another host sampled during a round."""

    site: Site
    samples: Samples
    offset_s: float
    facts: Json | None


async def collect(run: Run, target: str, credentials: Credentials) -> None:
    """A site that cannot be fetched now is left for a later call."""
    for round_ in read_rounds(run.folder, target):
        due = [site for site in round_.measuring() if not site.is_collected(run.folder)]
        if not due:
            continue
        sites = Sites(run.as_of(round_.snapshot), credentials)
        observers = [site for site in round_.sites if site.observes]
        observed = await asyncio.gather(*(_observe(sites, round_, site) for site in observers))
        await asyncio.gather(*(_collect(sites, round_, site, [o for o in observed if o]) for site in due))


async def collect_all(run: Run, credentials: Credentials) -> None:
    await asyncio.gather(*(collect(run, target, credentials) for target in run.all_targets()))


async def _fetch(sites: Sites, round_: Round, site: Site, plan: Plan, into: Path) -> float | None:
    async def stop_and_fetch(backend: Backend, work: Work) -> float:
        try:
            await backend.cancel(work)
        except TargetError as error:
            if error.code != Reason.DISK_FULL:
                raise
            # The work has been stopped, only that could not be written down. What finished can still be read.
            site.lose(sites.run.folder, loss_from(error))
        return await backend.fetch(work, into)

    name, loss = site_name(site.target, site.host), site.loss(sites.run.folder)
    if loss and loss.permanent and not site.reached:
        return None
    async with sites.backend(site.target, site.host) as backend:
        try:
            call = partial(stop_and_fetch, backend, sites.work(round_, plan))
            return await patiently(call, 0 if loss else sites.lost_after_s(site.target), name)
        except TargetError as error:
            log.error("%s: nothing could be fetched: %s", name, error)
            if not loss:
                site.lose(sites.run.folder, loss_from(error))
            return None


async def _observe(sites: Sites, round_: Round, site: Site) -> _Observed | None:
    async with sites.turn:
        with tempfile.TemporaryDirectory(prefix="nightbench-") as temporary:
            offset_s = await _fetch(sites, round_, site, site.plan(sites.run.folder), Path(temporary))
            if offset_s is None:
                return None
            streams = [
                read_stream(path, site_name(site.target, site.host), offset_s)
                for path in Path(temporary).glob("runners/*/telemetry/*")
            ]
            facts = [
                checked_facts(read_object(path)) for path in Path(temporary).glob("runners/*/hardware.json")
            ]
            return _Observed(site, Samples.concat(streams), offset_s, next(filter(None, facts), None))


async def _collect(sites: Sites, round_: Round, site: Site, observed: Sequence[_Observed]) -> None:
    async with sites.turn:
        plan = site.plan(sites.run.folder)
        with tempfile.TemporaryDirectory(prefix="nightbench-") as temporary:
            offset_s = await _fetch(sites, round_, site, plan, Path(temporary))
            if offset_s is None:
                return
            _Fetched(sites.run, site, Path(temporary), offset_s, observed).keep(plan)
        async with sites.backend(site.target, site.host) as backend:
            if isinstance(backend, Releasing):
                with contextlib.suppress(TargetError):  # what is left expires by itself
                    await backend.release(sites.work(round_, plan))


class _Fetched:
    """A copy of the agent's round folder, on its way into the run folder."""

    def __init__(
        self, run: Run, site: Site, root: Path, offset_s: float, observed: Sequence[_Observed]
    ) -> None:
        self._run, self._site, self._root = run, site, root
        self._offset_s, self._observed = offset_s, observed
        self._cases = cases_on(run, site.target)
        self._hardware = {
            runner.name: [
                f
                for path in sorted(runner.glob("hardware*.json"), reverse=True)
                if (f := checked_facts(read_object(path)))
            ]
            for runner in root.glob("runners/*")
        }
        self._streams: tuple[str | None, dict[str, Samples]] = (None, {})

    def keep(self, plan: Plan) -> None:
        loss = self._site.loss(self._run.folder)
        ending = read_object(self._root / "finished.json") or cancelled().as_json()
        if loss and ending.get("code") == Reason.CANCELLED:
            ending = {"status": "broken", "code": loss.code, "reason": loss.reason}
        reports = {step.number: self._report(step, ending) for step in plan.steps}
        moves = {
            f"{self._site.folder}/{name}": path
            for name, path in _files(self._root, "logs", "runners").items()
            if path.suffix == ".log"
        }
        listings, sliced = {}, Path(tempfile.mkdtemp(dir=self._root))
        for step in sorted(plan.steps, key=lambda step: reports[step.number].runner or ""):
            local, own = self._root / "cases" / str(step.number), {}
            if step.profile:
                folder = step_folder((self._site.target, step.host, step.case), step.attempt)
                keep_profiles(step, reports[step.number], local, folder)
            else:
                folder = execution_folder(self._site.target, step.host, step.case, step.attempt)
                if samples := self._samples_of(step, reports[step.number]):
                    own[SAMPLES_FILE] = sliced / str(step.number)
                    own[SAMPLES_FILE].write_bytes(samples.to_bytes())
            files = {
                name: path
                for name, path in (_files(local, "") | own).items()
                if name not in ("started.json", "case.yaml", MEASURED_FILE)
            }
            listings[step.number] = {name: path.stat().st_size for name, path in files.items()}
            moves |= {f"{folder}/{name}": path for name, path in files.items()}
        self._run.folder.take(moves)
        self._site.mark_collected(
            self._run.folder,
            {
                "offset_s": self._offset_s,
                "reports": [reports[step.number].model_dump(exclude_defaults=True) for step in plan.steps],
                "files": [listings[step.number] for step in plan.steps],
                "hardware": self._hardware,
                "configurations": keep_configurations(self._run.folder, self._root, list(reports.values())),
                "observed": [
                    {"target": o.site.target, "host": o.site.host, "facts": o.facts} for o in self._observed
                ],
            },
        )

    def _report(self, step: Step, ending: Json) -> Reported:
        done = self._root / "done" / f"{step.number}.json"
        if done.exists():
            report = checked_report(read_object(done))
        else:
            started = read_object(self._root / "cases" / str(step.number) / "started.json")
            reason = ending.get("reason") if started else f"not started: {ending.get('reason')}"
            report = checked_report({**(started or {}), **ending, "reason": reason})
        report.move_to_our_clock(self._offset_s)
        if self._offset_s:
            report.details["clock_offset_s"] = round(self._offset_s, 3)
        return report

    def _samples_of(self, step: Step, report: Reported) -> Samples:
        if report.started_at is None or report.runner not in self._hardware or report.status == "skipped":
            return Samples()
        if self._streams[0] != report.runner:  # one runner's samples in memory at a time
            nodes = (self._root / "runners" / report.runner / "telemetry").glob("*")
            self._streams = (
                report.runner,
                {path.name: read_stream(path, path.name, self._offset_s) for path in nodes},
            )
        start, end = report.started_at, report.started_at + (report.duration_s or step.longest_s())
        given = {facts.get("node"): facts.get("given") for facts in self._hardware[report.runner]}
        given[report.node] = None if report.gpus is None else [gpu.uuid for gpu in report.gpus]
        parts = [samples.between(start, end, given.get(node)) for node, samples in self._streams[1].items()]
        if source := telemetry_setting(self._run.suite, self._cases[step.case], "from_"):
            others = [each for each in self._observed if each.site.target == source]
            parts += [each.samples.between(start, end) for each in others]
            offsets = {site_name(source, each.site.host): round(each.offset_s, 3) for each in others}
            report.details["telemetry_clock_offsets_s"] = offsets
            if not others and source != self._site.target:
                report.notes.append(f"there is no telemetry from {source}, which could not be reached")
        return Samples.concat(parts)


def _files(root: Path, *parts: str) -> dict[str, Path]:
    return {
        os.path.relpath(os.path.join(parent, name), root): Path(parent, name)
        for part in parts
        for parent, _, names in os.walk(root / part)
        for name in names
    }
