"""The results of TensorRT-LLM's performance tests, with the machine that their session recorded."""

import ast
import hashlib
import json
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from nightbench.errors import ReadError
from nightbench.importing.columns import Options
from nightbench.importing.fitting import Fit
from nightbench.importing.mapped import Found, read_mapped
from nightbench.readers.documents import record
from nightbench.run.executions import Machine, Outcome, storable
from nightbench.run.record import RunRecord
from nightbench.tabular.dates import read_dates
from nightbench.tabular.headers import plain_name
from nightbench.tabular.numbers import is_missing, number
from nightbench.tabular.table import Table

RESULTS_FILE = "perf_script_test_results.csv"
SESSION_FILE = "session_properties.csv"
COLUMNS = ("test_name", "perf_metric")

_TEST = re.compile(r"(?:.*::)?(\w*?)(?:_metric_(\w+))?\[(.*)\]", re.DOTALL)
# The file has no units. The first pattern that a metric's name holds gives its own.
_UNITS = {
    "build_time": "s",
    "_time$|_latency$|_e2el$|_ttft$": "ms",
    "seq_throughput": "req/s",
    "throughput": "tokens/s",
    "inference_peak_gpu_memory": "GiB",
    "_memory$|engine_size": "MiB",
}
_LONGEST_PAUSE = timedelta(hours=12)

Session = dict[str, str | None]


def read_tensorrt_llm(table: Table, session: Table | None, options: Options) -> Found:
    def texts(name: str) -> list[str]:
        column = table.find(name)
        return [""] * len(table.rows) if column is None else table.texts(column)

    tests = list(map(_test, texts("test_name"), texts("metric_type")))
    when = table.find("start_timestamp")
    if when is None and "time" not in options.constants:
        raise ReadError('there is no column "start_timestamp"; give the date with --set time=DATE')
    columns = {
        "test": [config for config, _ in tests],
        "metric": [metric for _, metric in tests],
        "perf_metric": texts("perf_metric"),
        "unit": [next((u for p, u in _UNITS.items() if re.search(p, metric)), "") for _, metric in tests],
        "better": list(map(_better, (metric for _, metric in tests), texts("threshold"))),
        "state": texts("state"),
        "end_timestamp": texts("end_timestamp"),
    }
    if when is not None:
        moments = read_dates(
            table.texts(when), lambda r: table.where(r, when), options.zone, options.date_order
        )
        columns |= {"start_timestamp": table.texts(when), "run_id": _sessions(moments, tests)}
    rows = list(zip(*columns.values(), strict=True))
    found = read_mapped(replace(table, header=tuple(columns), rows=rows), _options(options))
    sessions = _said(session) if session else []
    runs = [_with_machine(run, sessions, len(found.runs) == 1) for run in found.runs]
    notes = found.notes[1:]
    if lacking := sum(not run.outcome.hardware for run in runs):
        notes.append(f"No {SESSION_FILE} beside the file describes the hardware of {lacking} of its runs.")
    return Found(runs, notes)


def _options(options: Options) -> Options:
    fit, constants = options.fit, dict(options.constants)
    if not fit.suite:
        constants.setdefault("benchmark", "test_perf")
    fixed = options.constants_of("param")
    keys = [key for key in fit.params_of(constants.get("benchmark", "")) if key not in fixed]
    key = next(iter(options.params), keys[0] if len(keys) == 1 else "test")
    return replace(
        options,
        fit=fit if fit.name else Fit("tensorrt-llm"),
        fields={"value": "perf_metric"},
        params={key: "test"},
        constants=constants,
        ignored=(),
    )


def _test(name: str, metric_type: str) -> tuple[str, str]:
    """`test_perf_metric_build_time[CONFIG]` is the metric build_time of CONFIG."""
    match = _TEST.fullmatch(name)
    return match[3] if match else name, (metric_type or (match and match[2]) or "").lower()


def _better(metric: str, threshold: str) -> str:
    """A negative threshold means that more is better, but some throughputs are given a positive one."""
    if "throughput" in metric or metric == "kv_cache_size" or threshold.startswith("-"):
        return "higher"
    return "lower" if threshold or any(re.search(pattern, metric) for pattern in _UNITS) else ""


def _sessions(moments: list[datetime | None], tests: list[tuple[str, str]]) -> list[str]:
    """Sessions append to one file. A new one starts when a test comes round again, or after a long pause."""
    names = [""] * len(tests)
    seen: set[tuple[str, str]] = set()
    name, last = "", None
    for moment, row in sorted((moment, row) for row, moment in enumerate(moments) if moment):
        if last is None or moment - last > _LONGEST_PAUSE or (tests[row] in seen and moment != last):
            name, seen = f"{moment:%Y-%m-%d %H:%M:%S}", set()
        seen.add(tests[row])
        names[row], last = name, moment
    return names


def _said(session: Table) -> list[Session]:
    names = [plain_name(name) for name in session.header]
    return [
        defaultdict(
            lambda: None, {name: cell for name, cell in zip(names, row, strict=True) if not is_missing(cell)}
        )
        for row in session.rows
    ]


def _with_machine(run: RunRecord, sessions: list[Session], is_only_run: bool) -> RunRecord:
    for said in sessions:
        if (is_only_run and len(sessions) == 1) or _covers(said, run):
            facts, node, first = _facts(said), said["hostname"], run.outcome.executions[0]
            described = json.dumps([first.target, first.host, facts], sort_keys=True)
            key = hashlib.sha256(described.encode()).hexdigest()[:16]
            executions = (replace(e, hardware=key, node=node or e.node) for e in run.outcome.executions)
            outcome = Outcome(tuple(executions), {key: Machine(first.target, first.host, node, facts)})
            return replace(run, revision=run.revision or said["trt_change_id"], outcome=outcome)
    return run


def _covers(said: Session, run: RunRecord) -> bool:
    texts = [said["start_timestamp"] or "", said["end_timestamp"] or ""]
    start, end = read_dates(texts, lambda row: f'in {SESSION_FILE}, "{texts[row]}"')
    return bool(start and end and start <= run.started_at <= end)


def _facts(said: Session) -> dict[str, Any]:
    gpu, cpu, system = (_properties(said[f"{name}_properties"]) for name in ("gpu", "cpu", "os"))
    count, threads, cuda = (
        number(said["nvidia_device_count"]),
        number(cpu.get("cpu_count")),
        said["cuda_version"],
    )
    card = {
        "vendor": "nvidia",
        "model": _text(gpu.get("device_product_name")),
        "driver": said["nvidia_driver_version"],
        "runtime": cuda and f"CUDA {cuda}",
    }
    cards = int(min(count or 1, 1024)) if card["model"] or card["driver"] else None
    return {
        "hostname": said["hostname"],
        "cpu": {"model": None, "threads": int(min(threads, 2**31)) if threads else None},
        "os": " ".join(filter(None, map(_text, map(system.get, ("platform", "platform_version"))))) or None,
        "gpus": cards and [{"index": index, **card} for index in range(cards)],
        "versions": {
            name: said[f"{name}_version"] for name in ("cublas", "cudnn") if said[f"{name}_version"]
        },
    }


def _text(value: object) -> str | None:
    return (
        storable(value.decode(errors="replace") if isinstance(value, bytes) else str(value))
        if value
        else None
    )


def _properties(text: str | None) -> dict[str, Any]:
    """The file holds a dictionary as Python prints it."""
    for parse in (ast.literal_eval, json.loads):
        try:
            return record(parse(text or "{}"))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise ReadError(
        f'in {SESSION_FILE}, "{(text or "")[:60]}" is not a dictionary; correct or empty the cell'
    )
