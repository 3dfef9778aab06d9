"""From a suite's cases to the plan that an agent follows."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from nightbench.agent.plan import Plan, Step, together
from nightbench.agent.state import Unmeasured
from nightbench.run.gates import Side
from nightbench.run.record import Run
from nightbench.run.rounds import Probe
from nightbench.steps.node_pairs import planned_links
from nightbench.steps.secrets import sources
from nightbench.suite.benchmark import Pattern, Pytest, Secret
from nightbench.suite.cases import Case, Suite
from nightbench.suite.metrics import RESULTS_VARIABLE, SERVICE_START, WALL_TIME
from nightbench.suite.sampled import is_telemetry_metric
from nightbench.suite.searching import search_of
from nightbench.suite.section import Section

DEFAULT_INTERVAL_S = 0.2
# pytest exits 1 both when a test fails and when it is not installed; only the first leaves results.
_PYTEST = """paths=()
for path in {paths}; do
  path=${{path/#\\~/$HOME}}
  for base in . "${{NIGHTBENCH_SOURCE:-.}}" "$HOME"; do
    if [[ $path != /* && -e $base/${{path%%::*}} ]]; then path=$base/$path; break; fi
  done
  paths+=("$path")
done
python={python}
export PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}$NIGHTBENCH_PLUGINS
"${{python/#\\~/$HOME}}" -m pytest {options} "${{paths[@]}}" ||
  {{ code=$?; [[ $code == 1 && -s $NIGHTBENCH_RESULTS ]] || exit $code; }}
"""


@dataclass(frozen=True)
class Wanted:
    """An execution that a round should hold."""

    case: Case
    site: str
    """The host key of the back end that runs it."""
    host: str
    """The host key of its series: the site, the node under `each_node`, or both nodes under `each_pair`."""
    attempt: int = 1
    purpose: str = "measure"
    revision: str | None = None
    side: Side | None = None
    pair: int | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Fields of its `Step` that are not as the case has them."""
    refusal: Mapping[str, str] | None = None
    """The `code` and `reason` that it breaks with, if the cluster's nodes make no pairs for it."""


def cases_on(run: Run, target: str, side: str | None = None) -> dict[str, Case]:
    """By id."""
    return {case.id: case for case in run.suite_on(side).cases if case.target == target}


def first_attempts(run: Run, target: str, probes: Mapping[str, Probe]) -> Iterator[Wanted]:
    cases = [case for case in cases_on(run, target).values() if not case.answer]
    for site in run.suite.settings.targets[target].host_keys() if cases else ():
        nodes = probes.get(site, Probe()).nodes or {}
        for case in cases:
            hosts = list(nodes) if nodes and case.target_spec.runs_on_each_node(case.spec) else [site]
            refusal = None
            if pairs := case.target_spec.node_pairs(case.spec):
                excluded = set(case.target_spec.excluded_nodes(case.spec))
                try:
                    hosts = planned_links(
                        {n: nodes[n] for n in nodes if n not in excluded}, every=pairs == "all"
                    )
                except Unmeasured as why:
                    refusal = {"code": why.code, "reason": why.reason}
            yield from (
                Wanted(case, site, host, revision=run.info.revision, refusal=refusal) for host in hosts
            )


def build_plan(run: Run, number: int, wanted: Sequence[Wanted]) -> Plan:
    """All of `wanted` are for one site."""
    settings, first = run.suite.settings, wanted[0]
    target = settings.targets[first.case.target]
    on_sides = {side: cases_on(run, first.case.target, side) for side in {each.side for each in wanted}}
    ordered = _ordered([_step(run, each) for each in _measured(wanted, on_sides)])
    return Plan(
        run_id=run.info.run_id,
        suite=settings.name,
        target=first.case.target,
        host=first.site,
        round=number,
        steps=[step._replace(number=index) for index, step in enumerate(ordered)],
        lock=target.lock,
        queue_timeout_s=target.queue_timeout,
        env=_suite_env(run.suite),
        secrets=_secrets(run, settings.secrets),
        setup=settings.setup,
        versions={} if _sides_differ(run) else settings.versions,
        expect={key: value for key, value in _given(target.expect).items() if key != "nodes"},
    )


def _measured(wanted: Sequence[Wanted], on_sides: Mapping[Side | None, dict[str, Case]]) -> Iterator[Wanted]:
    """Each with its own side's case. An answer gives way to its points, at which a pair's sides take turns."""
    points: dict[str | None, list[str]] = {}
    for case in next(iter(on_sides.values())).values():
        points.setdefault(case.answer, []).append(case.id)
    for _, group in groupby(wanted, lambda each: (each.host, each.case.id, each.pair)):
        sides = list(group)
        for name in points.get(sides[0].case.id, [sides[0].case.id]):
            yield from (replace(each, case=on_sides[each.side][name]) for each in sides)


def _ordered(steps: Sequence[Step]) -> list[Step]:
    """Cases that share a server, and pairs that may share a pod, run in the place of the first of them."""
    places: dict[object, list[Step]] = {}
    for index, (step, *other_side) in enumerate(together(steps)):
        key: object = step.service["group"] if step.service else index
        if step.pair:
            key = frozenset(json.dumps(each.placement) for each in (step, *other_side))
        places.setdefault(key, []).extend([step, *other_side])
    return [step for found in places.values() for step in found]


def _suite_env(suite: Suite) -> dict[str, str]:
    return suite.settings.variables | suite.settings.env


def _sides_differ(run: Run) -> bool:
    return run.suite_on("base") is not run.suite


def _secrets(run: Run, declared: Mapping[str, Secret]) -> dict[str, str]:
    return {} if run.info.withholds_secrets else sources(declared)


def telemetry_setting(suite: Suite, case: Case, key: str) -> Any:
    return getattr(case.spec.telemetry, key) or getattr(suite.settings.telemetry, key)


def is_built_in(metric: str) -> bool:
    return metric in (WALL_TIME, SERVICE_START) or is_telemetry_metric(metric)


def _step(run: Run, wanted: Wanted) -> Step:
    case, spec, suite = wanted.case, wanted.case.spec, run.suite_on(wanted.side)
    from_variable = [source for source in spec.result_sources() if source.uses_results_variable()]
    expected = bool(spec.results) or not all(map(is_built_in, spec.reported_metrics()))
    placement = case.target_spec.placement(spec, {**suite.settings.variables, **case.params})
    return Step(
        number=0,
        case=case.id,
        benchmark=case.benchmark,
        command=_pytest_command(spec.pytest) if spec.pytest else spec.command or "",
        host=wanted.host,
        attempt=wanted.attempt,
        purpose=wanted.purpose,
        revision=wanted.revision,
        build=suite.settings.source.build if suite.settings.source else None,
        side=wanted.side,
        pair=wanted.pair,
        suite_env=_suite_env(suite) if _sides_differ(run) else None,
        env={**case.params, **spec.env},
        secrets=_secrets(run, spec.secrets),
        files=run.files_digest(spec.files),
        requires=_given(spec.requires),
        gpus=spec.gpus,
        wait_for_idle_s=case.idle_wait_s(),
        setup=spec.setup,
        before_each=spec.before_each,
        teardown=spec.teardown,
        service=_service(wanted),
        warmup=spec.warmup,
        repeats=spec.repeat_count(),
        cooldown_s=spec.cooldown,
        timeout_s=spec.timeout,
        fail_on=[_regex(pattern) for pattern in spec.fail_on],
        skip_exit_code=spec.skip_exit_code,
        results_suffix=".jsonl"
        if spec.pytest
        else ".csv"
        if any(s.format == "csv" for s in spec.result_sources())
        else ".txt",
        needs_results=bool(from_variable) and expected and not spec.pytest,
        result_files=[s.file for s in spec.results if s.file and s.file != RESULTS_VARIABLE],
        logs=list(spec.logs),
        artifacts=list(spec.artifacts),
        artifacts_max_bytes=spec.artifacts_max_size if spec.artifacts else 0,
        window={edge: _regex(pattern) for edge, pattern in spec.window or () if pattern},
        interval_s=telemetry_setting(run.suite, case, "interval") or DEFAULT_INTERVAL_S,
        placement=_stored(placement, wanted) if placement else {},
        answer=case.answer,
        search=search_of(case),
        container=case.container._asdict() if case.container else None,
    )._replace(**wanted.changes)


def _stored(placement: NamedTuple, wanted: Wanted) -> dict[str, Any]:
    """Without the fields that have their defaults, which the agent of an earlier snapshot may not know."""
    defaults = placement._field_defaults.items()
    stored = {name: value for name, value in placement._asdict().items() if (name, value) not in defaults}
    return stored | ({"refusal": wanted.refusal} if wanted.refusal else {})


def _given(section: Section | None) -> dict[str, Any]:
    return {key: value for key, value in section or () if value is not None}


def _regex(pattern: Pattern) -> str:
    return pattern.regex or re.escape(pattern.text or "")


def _service(wanted: Wanted) -> dict[str, Any] | None:
    case, service = wanted.case, wanted.case.spec.service
    if service is None:
        return None
    # It sees only the parameters that it is started anew for, so it cannot depend on another by accident.
    shared = {name: case.params[name] for name in service.per}
    return {
        "group": json.dumps([case.benchmark, wanted.host, wanted.revision, wanted.side, shared]),
        "command": service.command,
        "ready": service.ready,
        "ready_timeout_s": service.ready_timeout,
        "env": {**shared, **case.spec.env},
        **({"container": case.service_container._asdict()} if case.service_container else {}),
    }


def _pytest_command(pytest: Pytest) -> str:
    options = ["-p", "nightbench_pytest", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    options += [*(["-m", pytest.markers] if pytest.markers else []), *pytest.args]
    return _PYTEST.format(
        paths=shlex.join(pytest.path), python=shlex.quote(pytest.python), options=shlex.join(options)
    )
