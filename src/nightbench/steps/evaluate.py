"""From the raw files in a run folder to executions with a status. It reads, and measures nothing."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, cast

from nightbench.agent.plan import Step
from nightbench.agent.reasons import Reason
from nightbench.agent.state import cancelled
from nightbench.run.configurations import listed_from
from nightbench.run.executions import Execution, Machine, Outcome, Phase, Purpose, storable
from nightbench.run.gates import Side
from nightbench.run.record import Run
from nightbench.run.rounds import Probe, Site, execution_folder, read_probes, read_rounds
from nightbench.steps.capacity.grid import with_answers
from nightbench.steps.capacity.searched import searched
from nightbench.steps.derived import with_derived
from nightbench.steps.gpu_notes import with_gpu_notes
from nightbench.steps.measured import constants_of, measured
from nightbench.steps.outputs import Outputs
from nightbench.steps.planning import cases_on, first_attempts
from nightbench.steps.pytest_rows import expand_tests
from nightbench.steps.reported import Reported
from nightbench.steps.soundness import sound
from nightbench.steps.stack_note import with_stack_note
from nightbench.suite.best import PRICE
from nightbench.suite.cases import Case
from nightbench.verdict.limits import apply_limits

log = logging.getLogger(__name__)


class Evaluation:
    """Of the rounds of the run's snapshot. Asked again, it reads only those that were collected since."""

    def __init__(self, run: Run, target: str) -> None:
        self._run, self._target = run, target
        self._cases = {side: cases_on(run, target, side) for side in (None, "base", "head")}
        self._read_sites: dict[Site, list[Execution]] = {}
        self._probes: dict[str, Probe] = {}
        self._hardware: dict[str, Machine] = {}

    def outcome(self, with_live: bool = True) -> Outcome:
        """The cases of a round that is not over count as cancelled, or are left out."""
        self._probes = read_probes(self._run.folder, self._target)
        executions = list(self.planned(with_live).executions)
        if not executions or self._run.info.snapshot > 1:
            known = {(each.host, each.planned_case or each.case) for each in executions}
            known |= {(step.host, step.planned_case) for step in self._earlier_steps()}
            executions += [each for each in self._never_planned() if (each.host, each.case) not in known]
        recorded = {machine.host for machine in self._hardware.values() if machine.target == self._target}
        for host, probe in self._probes.items():
            if probe.hardware and host not in recorded:
                self._record(Machine(self._target, host, probe.hardware.get("hostname"), probe.hardware))
        return Outcome((*executions, *self._node_count()), self._hardware)

    def planned(self, with_live: bool = True) -> Outcome:
        """Only what its rounds hold, which is all that is left of an earlier snapshot."""
        folder, snapshot = self._run.folder, self._run.info.snapshot
        sites = [
            site
            for each in read_rounds(folder, self._target)
            if each.snapshot == snapshot and (with_live or each.is_over(folder))
            for site in each.measuring()
        ]
        return Outcome(tuple(each for site in sites for each in self._once(site)), self._hardware)

    def _earlier_steps(self) -> Iterator[Step]:
        for each in read_rounds(self._run.folder, self._target):
            for site in each.measuring() if each.snapshot < self._run.info.snapshot else ():
                yield from site.plan(self._run.folder).steps

    def _record(self, machine: Machine) -> str:
        described = json.dumps([machine.target, machine.host, machine.node, machine.facts], sort_keys=True)
        key = hashlib.sha256(described.encode()).hexdigest()[:16]
        self._hardware[key] = machine
        return key

    def _never_planned(self) -> Iterator[Execution]:
        unstarted = "not started: the run was cancelled, or submit failed; see its log"
        if self._run.info.snapshot > 1:
            unstarted += ". If the DAG has no tasks for this target yet, clear the run again once it has"
        for wanted in first_attempts(self._run, self._target, self._probes):
            loss = self._probes.get(wanted.site, Probe()).loss
            code, reason = (loss.code, loss.reason) if loss else (Reason.CANCELLED, unstarted)
            yield replace(
                self._blank(wanted.case, wanted.host),
                reason_code=code,
                reason=storable(reason),
                revision=wanted.revision,
            )

    def _node_count(self) -> Iterator[Execution]:
        """`expect: {nodes}` is a case of its own, so that the nodes which are there still get measured."""
        expectation = self._run.suite.settings.targets[self._target].expect
        if expectation and expectation.nodes and self._probes:
            nodes = {
                name: node.get("unusable")
                for p in self._probes.values()
                for name, node in (p.nodes or {}).items()
            }
            nodes = nodes or {
                host or self._target: p.loss and p.loss.code for host, p in self._probes.items()
            }
            out = [f"{name} ({why})" for name, why in nodes.items() if why]
            row = Execution(self._target, "", "expect", f"expect[nodes={expectation.nodes}]", "passed")
            if len(nodes) - len(out) != expectation.nodes:
                reason = f"expected {expectation.nodes} nodes, and found {len(nodes) - len(out)} usable"
                reason += f"; not usable: {', '.join(out[:20])}" if out else ""
                row = row.with_status("failed", Reason.UNEXPECTED_HARDWARE, reason)
            yield replace(row, snapshot=self._run.info.snapshot)

    def _once(self, site: Site) -> list[Execution]:
        if site not in self._read_sites and site.is_collected(self._run.folder):
            self._read_sites[site] = self._with_answers(site)
        return self._read_sites.get(site) or self._with_answers(site)

    def _with_answers(self, site: Site) -> list[Execution]:
        return list(with_answers(list(self._site(site)), self._cases, self._hardware, self._run.folder))

    def _site(self, site: Site) -> Iterator[Execution]:
        steps, collected = site.plan(self._run.folder).steps, site.collected(self._run.folder)
        if any(step.profile for step in steps):  # nothing of it was measured
            return
        if collected is None:
            loss = site.loss(self._run.folder) or cancelled()
            report = Reported(status="broken", code=loss.code, reason=storable(loss.reason))
            yield from (self._described(step, report, {}) for step in steps)
            return
        keys = {
            runner: [
                self._record(Machine(self._target, site.host, facts.get("node"), facts)) for facts in nodes
            ]
            for runner, nodes in collected["hardware"].items()
        }
        for other in collected["observed"]:
            if other["facts"]:
                self._record(
                    Machine(other["target"], other["host"], other["facts"].get("node"), other["facts"])
                )

        def read(entry: tuple[Step, Any, Mapping[str, int], tuple[str, ...]]) -> list[Execution]:
            step, said, files, configuration = entry
            report = Reported.model_validate(said)
            key = next(iter(keys.get(report.runner, ())), None)
            kind = _kind(self._hardware[key].facts, report) if key else None
            execution = replace(
                self._described(step, report, files), hardware=key, kind=kind, configuration=configuration
            )
            try:
                return self._read(execution, report, collected["offset_s"])
            except (ArithmeticError, LookupError, ValueError, TypeError, RecursionError) as error:
                # One case must not cost the others their results. Trouble with storage is raised, and retried.
                log.exception("The results of %s could not be read.", execution.case)
                reason = (
                    f"nightbench failed on its results ({type(error).__name__}: {error}); please report this"
                )
                return [execution.with_status("broken", Reason.UNREADABLE_RESULTS, reason)]

        configurations = listed_from(collected.get("configurations", ()), len(steps))
        entries = zip(steps, collected["reports"], collected["files"], configurations, strict=True)
        for rows in self._run.folder.map(read, entries):
            yield from rows

    def _described(self, step: Step, report: Reported, files: Mapping[str, int]) -> Execution:
        case, settings = self._cases[step.side][step.case], self._run.suite_on(step.side).settings
        started_at, spec = report.started_at, case.spec
        inputs: dict[str, Any] = {
            "command": step.command,
            "script": case.target_spec.script(step),
            "setup": step.setup,
            "before_each": step.before_each,
            "teardown": step.teardown,
            "service": spec.service and spec.service.command,
            "container": _containers(step),
            "files": step.files,
            "variables": settings.variables,
            "env": settings.env | spec.env,
            "derived": {name: each.text for name, each in spec.derived.items()},
            "best": spec.best and spec.best.text,
            PRICE: case.constants.get(PRICE) if PRICE in spec.operands() else None,
        }
        return replace(
            self._blank(case, step.host),
            attempt=step.attempt,
            purpose=cast(Purpose, step.purpose),
            revision=step.revision,
            side=cast(Side | None, step.side),
            pair=step.pair,
            status="passed" if report.status == "measured" else report.status,
            reason_code=report.code,
            reason=report.reason,
            started_at=_moment(started_at),
            ended_at=_moment(started_at + report.duration_s)
            if started_at and report.duration_s is not None
            else None,
            queued_s=report.queued_s,
            duration_s=report.duration_s,
            node=report.node,
            gpus=tuple(gpu.uuid for gpu in report.gpus or ()),
            inputs={key: value for key, value in inputs.items() if value},
            details=report.details,
            phases=tuple(Phase(**phase.model_dump()) for phase in report.phases),
            notes=tuple(report.notes),
            folder=execution_folder(self._target, step.host, step.case, step.attempt),
            files=files,
        )

    def _read(self, execution: Execution, report: Reported, offset_s: float) -> list[Execution]:
        case = self._cases[execution.side][execution.case]
        outputs = Outputs(self._run, execution, case)
        if outputs.samples and report.repeats:
            execution = replace(execution, telemetry=outputs.summary(report.repeats, outputs.samples))
        models = [gpu.model or "" for gpu in report.gpus or ()]
        spec, constants = case.spec, constants_of(case, execution)
        if spec.pytest:
            tests = expand_tests(execution, report, outputs, offset_s)
            rows = [with_derived(sound(row, (), spec, models), spec, constants) for row in tests]
        elif spec.best and spec.best.search:
            rows = [searched(execution, report, outputs, case, models)]
        elif report.status == "measured":
            rows = [measured(execution, report, outputs, spec, constants, models)]
        else:
            rows = [execution]
        rows = [with_stack_note(apply_limits(row, spec.metrics, models)) for row in rows]
        return with_gpu_notes(rows, outputs.samples, self._hardware.get(execution.hardware or ""))

    def _blank(self, case: Case, host: str) -> Execution:
        return Execution(
            case.target,
            host,
            case.benchmark,
            case.id,
            "broken",
            params=case.params,
            tags=case.spec.tags,
            quarantined=case.spec.quarantine,
            snapshot=self._run.info.snapshot,
        )


def _containers(step: Step) -> dict[str, Any]:
    return {role: {k: v for k, v in spec.items() if v} for role, spec in step.containers().items()}


def _moment(unix_time: float | None) -> datetime | None:
    return None if unix_time is None else datetime.fromtimestamp(unix_time, UTC)


def _kind(facts: Mapping[str, Any], report: Reported) -> str | None:
    if report.gpus is None or not facts["cpu"]["model"]:
        return None
    counts = Counter(gpu.model or "GPU" for gpu in report.gpus)
    return " + ".join(
        [facts["cpu"]["model"], *(f"{count} x {model}" for model, count in sorted(counts.items()))]
    )
