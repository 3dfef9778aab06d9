"""Made-up runs. Their GPU samples stand in for hardware that the tests do not have."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from nightbench.run.executions import Execution, Outcome, Value
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run, RunInfo, record_of
from nightbench.store.runs import save_run
from nightbench.suite.identity import case_id, slug
from nightbench.telemetry.latest import THERMAL
from nightbench.telemetry.samples import Samples, Track

START = datetime(2026, 3, 1, 2, tzinfo=UTC)


def info_of(night, **changes):
    return replace(
        RunInfo(f"night-{night}", "nightly", START + timedelta(days=night), "scheduled"), **changes
    )


def measured(benchmark, *numbers, metric="tflops", unit="TFLOP/s", better="higher", params=None, **changes):
    values = tuple(Value(n, metric, "{}", float(v), unit, better, True) for n, v in enumerate(numbers, 1))
    each = Execution("rig", "", benchmark, case_id(benchmark, params or {}), "passed", params=params or {})
    return replace(each, **{"values": values, "trended": True, "duration_s": 1.0, **changes})


def unmeasured(benchmark, code="exit_code", reason="repeat 1 ended with exit code 3", **changes):
    each = Execution("rig", "", benchmark, benchmark, "broken", reason_code=code, reason=reason)
    return replace(each, **changes)


def run_at(url, info=None):
    folder = RunFolder(url)
    folder.write(RUN_FILE, (info or info_of(0)).to_json())
    return Run(folder)


def with_files(run, each, files):
    folder = f"cases/{slug(each.case)}/attempt-{each.attempt}"
    run.folder.write_all({f"{folder}/{name}": content for name, content in files.items()})
    return replace(each, folder=folder, files={name: len(content) for name, content in files.items()})


def store(connection, info, *executions):
    outcome = Outcome(executions)
    with connection:
        save_run(connection, record_of(info, outcome))
    return outcome


def allure_results(run):
    names = [name for name in run.folder.names("allure-results") if name.endswith("-result.json")]
    return [json.loads(run.folder.read(f"allure-results/{name}")) for name in names]


def gpu_samples(seconds=100, gpus=2, node="node"):
    """GPU 1 is throttled for the third quarter, and GPU 0 draws 700 W for one sample."""
    time = START.timestamp() + np.arange(seconds + 1.0)
    level = np.ones(len(time))
    tracks = []
    for index in range(gpus):
        is_hot = (index == 1) & (time - time[0] >= seconds / 2) & (time - time[0] < seconds * 0.75)
        power = level * (300 + 10 * index)
        power[seconds // 3] = 700 if index == 0 else power[0]
        columns = {
            "time": time,
            "interval_s": level,
            "utilization_pct": level * (99 - index),
            "power_w": power,
            "temperature_c": np.where(is_hot, 88, 60 + index),
            "clock_mhz": np.where(is_hot, 1200, 1980),
            "memory_used_mib": level * 40_000,
            "throttle_mask": np.where(is_hot, THERMAL, 0),
        }
        tracks.append(Track.of(node, f"GPU-{index}", index, columns))
    host = {
        "time": time,
        "own_cpu_cores": level * 3.5,
        "foreign_cpu_cores": level / 5,
        "own_memory_mib": level * 300,
    }
    return Samples((*tracks, Track.of(node, "host", None, host)))
