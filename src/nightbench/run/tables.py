"""The run folder's public tables: results.csv, cases.csv, hardware.json and each case.yaml."""

import json
from collections.abc import Iterable
from datetime import datetime

import pandas as pd
import yaml

from nightbench.run.executions import OUTCOME_FILE, Execution, Outcome, outcome_bytes
from nightbench.run.record import Run
from nightbench.tabular.formulas import as_text

_IDENTITY = ("run_id", "suite", "target", "host", "benchmark", "case", "attempt", "purpose", "revision")
PAIR_COLUMNS = ("side", "pair")
RESULTS_COLUMNS = (*_IDENTITY, "repeat", "metric", "labels", "value", "unit", "better", *PAIR_COLUMNS)
CASES_COLUMNS = (
    *_IDENTITY,
    "status",
    "reason_code",
    "reason",
    "started_at",
    "ended_at",
    "queued_s",
    "duration_s",
    *PAIR_COLUMNS,
)

_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def write_outcome(run: Run, outcome: Outcome, changed: Iterable[Execution] | None = None) -> None:
    """`changed` limits which case.yaml files are written again."""
    hardware = [
        {"target": m.target, "host": m.host, "node": m.node, **m.facts} for m in outcome.hardware.values()
    ]
    described = [e for e in (outcome.executions if changed is None else changed) if e.folder]
    run.folder.write_all({f"{each.folder}/case.yaml": _case_yaml(run, each) for each in described})
    run.folder.write_all(
        {
            "results.csv": _results(run, outcome).to_csv(index=False),
            "cases.csv": _cases(run, outcome).to_csv(index=False),
            "hardware.json": json.dumps(hardware, indent=1),
            OUTCOME_FILE: outcome_bytes(outcome),
        }
    )


def _identity(run: Run, each: Execution) -> tuple[object, ...]:
    place = (each.target, as_text(each.host), each.benchmark, each.case)
    return (run.info.run_id, run.info.suite, *place, each.attempt, each.purpose, each.revision)


def _paired(each: Execution) -> tuple[str | None, str | None]:
    """As text, or pandas would write a column with gaps as floats."""
    return each.side, str(each.pair) if each.pair else None


def _results(run: Run, outcome: Outcome) -> pd.DataFrame:
    rows = []
    for each in outcome.executions:
        identity, paired = _identity(run, each), _paired(each)
        rows += [
            (*identity, v.repeat, as_text(v.metric), v.labels, v.value, as_text(v.unit), v.better, *paired)
            for v in each.values
        ]
    return pd.DataFrame(rows, columns=list(RESULTS_COLUMNS))


def _cases(run: Run, outcome: Outcome) -> pd.DataFrame:
    rows = [
        (
            *_identity(run, e),
            e.status,
            e.reason_code,
            as_text(e.reason),
            _time(e.started_at),
            _time(e.ended_at),
            e.queued_s,
            e.duration_s,
            *_paired(e),
        )
        for e in outcome.executions
    ]
    return pd.DataFrame(rows, columns=list(CASES_COLUMNS)).round(6)


def _time(moment: datetime | None) -> str | None:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ") if moment else None


def _case_yaml(run: Run, each: Execution) -> str:
    described = {
        **dict(zip(_IDENTITY, _identity(run, each), strict=True)),
        "side": each.side,
        "pair": each.pair,
        "snapshot": each.snapshot if each.snapshot > 1 else None,
        "params": dict(each.params),
        **each.inputs,
        "status": each.status,
        "reason_code": each.reason_code,
        "reason": each.reason,
        "notes": list(each.notes),
        "started_at": _time(each.started_at),
        "elapsed_s": each.duration_s,
        "node": each.node,
        "gpus": list(each.gpus),
        **each.details,
    }
    present = {
        key: value for key, value in described.items() if key == "params" or value not in (None, "", [], {})
    }
    return str(yaml.dump(present, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=200))
