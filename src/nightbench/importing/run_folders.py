"""A run folder as a past run, with all that `load` would have stored but its telemetry buckets."""

from dataclasses import asdict

from nightbench.errors import NightbenchError, ReadError
from nightbench.run.executions import Execution, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.store.past import PastCase, PastMachine, PastResult, PastRun
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE, declaration


def read_run_folder(folder: RunFolder) -> PastRun | None:
    """None for a run that has no outcome yet."""
    try:
        run, outcome = Run(folder), read_outcome(folder)
        if outcome is None:
            return None
        suite, info = run.whole_suite, run.info
    except (OSError, EOFError, ValueError, NightbenchError) as error:
        said = str(error).partition("\n")[0]
        raise ReadError(f"{folder.url} is damaged: {said}; import its results.csv instead") from None
    specs, standing = {case.benchmark: case.spec for case in suite.cases}, set(map(id, outcome.standing()))
    named = ("run_id", "suite", "started_at", "trigger", "dag_id", "dag_run_id", "build", "note", "revision")
    return PastRun(
        **{name: getattr(info, name) for name in named},
        params={key: value for key, value in asdict(info.selection).items() if value},
        baseline=info.baseline,
        whole_suite=info.selection.is_everything(),
        schedule=suite.settings.schedule,
        timezone=suite.settings.timezone,
        folder=str(folder.local_path or folder.url),
        hardware=[PastMachine(key, m.target, m.host, m.node, m.facts) for key, m in outcome.hardware.items()],
        cases=[_case(each, specs.get(each.benchmark), id(each) in standing) for each in outcome.executions],
    ).concluded()


def _case(each: Execution, spec: Benchmark | None, standing: bool) -> PastCase:
    results = []
    for v in each.values:
        declared = declaration(spec.metrics, v.metric) if spec else None
        judging = (
            v.judged,
            declared.min_change if declared else DEFAULT_MIN_CHANGE,
            spec.history if spec else 1,
        )
        results.append(
            PastResult(v.metric, v.value, v.repeat, v.labels, v.unit, v.better, each.kind or "", *judging)
        )
    same = {name: getattr(each, name) for name in PastCase._fields if name not in ("standing", "results")}
    return PastCase(**same, standing=standing, results=results)
