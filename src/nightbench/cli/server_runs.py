"""A suite's runs and gates on a team's Airflow, with which this machine shares no disk and no database."""

import contextlib
import logging
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError

from nightbench.actions.showing import ShownRun
from nightbench.cli.following import DagRun, known_dag
from nightbench.cli.selection import suite_file
from nightbench.cli.shown_run import print_run
from nightbench.cli.suite_runs import Verdict, conf_of, run_again, run_anew, stored_id
from nightbench.cli.summary import printable
from nightbench.errors import NightbenchError
from nightbench.run.gates import GATE_DAG_ID, UNFINISHED, Gate, gate_of
from nightbench.stack.api import AirflowApi, ApiError
from nightbench.suite.cases import Selection, check_known, check_repeats
from nightbench.suite.loader import load_suite
from nightbench.suite.values import suggestion

log = logging.getLogger(__name__)


def run_on_server(
    api: AirflowApi, given: str, selection: Selection, extra: Mapping[str, str | None], again: bool
) -> int:
    """Returns the exit code."""
    name = _name_of(given)
    _require_results(api)
    dag = _suite_dag(api, name)
    if again:
        return run_again(api, name, _ThroughApi())
    _check(selection, dag["params"])
    return run_anew(api, name, conf_of(selection, extra), _ThroughApi())


def gate_on_server(api: AirflowApi, given: str, conf: Mapping[str, Any]) -> tuple[Gate | None, bool]:
    """The gate, and whether it was interrupted. Only then can there be no gate."""
    name = _name_of(given)
    check_repeats(conf["repeats"])
    _require_results(api)
    if not (dag := known_dag(api, GATE_DAG_ID)):
        raise NightbenchError(
            f"{api.url} has no DAG {GATE_DAG_ID}; it comes with any suite that has a source, or from gate_dag()"
        )
    _require_unpaused(dag)
    if name not in (suites := _schema(dag["params"], "suite").get("examples", [])):
        raise NightbenchError(
            printable(f'{api.url} cannot gate a suite "{name}"; {suggestion(name, suites)}')
        )
    dag_run = DagRun(api, GATE_DAG_ID)
    dag_run.follow(partial(dag_run.trigger, {"suite": name} | {k: v for k, v in conf.items() if v}))
    if dag_run.interrupted:
        with contextlib.suppress(ApiError):
            entry = api.get(f"{dag_run.path}/taskInstances/verdict/xcomEntries/{UNFINISHED}")
            return gate_of(entry["value"]), True
        return None, True
    with dag_run.pointing_to_it():
        run = _stored(dag_run)
    if not run or not run.gate:
        raise NightbenchError(
            f"{dag_run.trouble('load') or dag_run.trouble() or 'the gate stored no verdict'}\nSee {dag_run.page}"
        )
    if trouble := dag_run.trouble("post"):
        log.warning(
            "The pull request was not told: %s. The verdict stands; clear that task to send it.", trouble
        )
    return run.gate, False


def _name_of(given: str) -> str:
    if "/" not in given and not given.endswith((".yaml", ".yml")):
        return given
    name = load_suite(suite_file(given)).name
    log.warning("What runs is the server's copy of the suite %s, not %s.", name, given)
    return name


def _require_results(api: AirflowApi) -> None:
    """Nothing is started whose verdict could not be read."""
    api.nightbench("GET", "runs", params={"limit": 1})


def _suite_dag(api: AirflowApi, name: str) -> Any:
    dag: Any = known_dag(api, name) if name.strip(".") else None
    tags = {tag["name"] for tag in dag["tags"]} if dag else set()
    if {"nightbench", "invalid"} <= tags:
        faults = "\n".join(map(printable, dag["description"].splitlines()))
        raise NightbenchError(f"the server's copy of {name} is broken; mend it there:\n{faults}")
    # The DAGs that gate and bisect have the tag too.
    if "nightbench" not in tags or "build" not in dag["params"]:
        listed = api.get("dags", params={"tags": "nightbench", "limit": 100})["dags"]
        others = [each["dag_id"] for each in listed if not each["dag_id"].startswith("nightbench_")]
        raise NightbenchError(
            printable(f'{api.url} has no suite "{name}" with a DAG of its own; {suggestion(name, others)}')
        )
    _require_unpaused(dag)
    return dag


def _require_unpaused(dag: Mapping[str, Any]) -> None:
    """Someone paused it, and unpausing would turn any schedule on."""
    if dag["is_paused"]:
        raise NightbenchError(
            printable(f"{dag['dag_id']} is paused, so Airflow would not start it. Unpause it in Airflow")
        )


def _schema(params: Mapping[str, Any], name: str) -> Any:
    return params.get(name, {}).get("schema", {})


def _check(selection: Selection, params: Mapping[str, Any]) -> None:
    """By the DAG's form, so that a typo leaves no failed run behind."""
    variables = [name.removeprefix("var_") for name in params if name.startswith("var_")]
    check_known("variable", selection.variables, list(map(printable, variables)))
    for kind in ("target", "benchmark", "tag"):
        known = _schema(params, f"{kind}s").get("examples", [])
        check_known(kind, getattr(selection, f"{kind}s"), list(map(printable, known)))
    check_repeats(selection.repeats)
    if selection.ref and "ref" not in params:
        raise NightbenchError("the suite has no source in which to find --ref; add one, or omit it")


def _stored(dag_run: DagRun) -> ShownRun | None:
    # After a failed `load`, what is stored is not what was measured.
    if dag_run.has_failed("load") or not (run_id := stored_id(dag_run)):
        return None
    return _shown(dag_run.api, run_id)


def _shown(api: AirflowApi, run_id: str) -> ShownRun:
    try:
        return ShownRun.model_validate(api.nightbench("GET", f"runs/{run_id}"))
    except ValidationError:
        raise ApiError(
            "the server describes runs in another way; use the server's version of nightbench"
        ) from None


class _ThroughApi:
    def __init__(self) -> None:
        self._run_id: str | None = None

    def count(self, dag_run: DagRun) -> tuple[int, int]:
        # Measuring goes on while the database is down, and so does following it.
        with contextlib.suppress(ApiError):
            self._run_id = self._run_id or stored_id(dag_run)
            if self._run_id and (live := _shown(dag_run.api, self._run_id).live):
                counts = [target.counts() for target in live.targets]
                return sum(done for done, _ in counts), sum(total for _, total in counts)
        return 0, 0

    def verdict(self, dag_run: DagRun) -> Verdict | None:
        run = _stored(dag_run)
        if not run or run.status == "running":
            return None

        def show() -> None:
            print_run(run)
            print(f"Report: {dag_run.api.url}/nightbench/runs/{quote(run.run_id, safe='')}")

        return Verdict(run.status == "passed", Counter(run.counts), show)
