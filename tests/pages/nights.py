"""Made-up nights, loaded and judged by the real steps. Their GPU samples stand in for absent hardware."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import yaml

from nightbench.run import record
from nightbench.run.executions import SAMPLES_FILE, Execution, Machine, Outcome, Value
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunInfo
from nightbench.run.rounds import execution_folder
from nightbench.run.tables import write_outcome
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.store.migrations import migrate
from nightbench.suite.identity import case_id
from nightbench.telemetry.latest import THERMAL
from nightbench.telemetry.samples import Samples, Track
from nightbench.telemetry.summary import summarise

MARKUP = '"><b id=loud>loud</b>'
TONIGHT = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(hours=5)
DAILY = f"{TONIGHT.minute} {TONIGHT.hour} * * *"


def facts(driver="570.86", gpu="H100"):
    gpus = [{"index": n, "uuid": f"GPU-{n}", "model": gpu, "driver": driver} for n in range(2)]
    return {"cpu": {"model": "EPYC 9654", "threads": 192}, "kernel": "6.8.0", "gpus": gpus}


def gpu_samples(start, hot):
    """A minute of two GPUs. If `hot`, GPU 1 is throttled for the second half."""
    time, level = start + np.arange(61.0), np.ones(61)
    tracks = []
    for index in range(2):
        is_hot = hot & (index == 1) & (time - start >= 30)
        columns = {
            "time": time,
            "interval_s": level,
            "utilization_pct": level * 99,
            "power_w": level * (300 + 10 * index),
            "temperature_c": np.where(is_hot, 88, 60 + index),
            "clock_mhz": np.where(is_hot, 1200, 1980),
            "throttle_mask": np.where(is_hot, THERMAL, 0),
        }
        tracks.append(Track.of("node", f"GPU-{index}", index, columns))
    return Samples(tuple(tracks))


class Nights:
    """One suite's history. Each night is given as the number of days before tonight."""

    def __init__(self, connection, runs, suite, schedule=DAILY):
        migrate(connection)
        self.connection, self.runs, self.suite, self.schedule = connection, RunFolder(runs), suite, schedule
        self._noise = random.Random(suite)

    def measured(self, benchmark, level, target="rig", host="", *, metric="tflops", unit="TFLOP/s", **params):
        level *= self._noise.gauss(1, 0.003)
        better = "lower" if unit in ("s", "ms") else "higher"
        values = tuple(
            Value(n, metric, "{}", level * self._noise.gauss(1, 0.004), unit, better, True) for n in (1, 2, 3)
        )
        return Execution(
            target, host, benchmark, case_id(benchmark, params), "passed", params=params, values=values,
            trended=True, duration_s=60.0, kind="EPYC 9654 + 2 x H100", inputs={"command": f"./{benchmark}"},
        )  # fmt: skip

    def broken(self, benchmark, code, reason, target="rig", host=""):
        return Execution(target, host, benchmark, benchmark, "broken", reason_code=code, reason=reason)

    def open(self, days_ago, **changes):
        run_id = changes.pop("run_id", f"{self.suite}-{days_ago}")
        info = RunInfo(
            run_id, self.suite, TONIGHT - timedelta(days=days_ago), "scheduled",
            dag_id=self.suite, dag_run_id=f"scheduled/{run_id}+00:00",
        )  # fmt: skip
        suite = {
            "name": self.suite,
            "targets": {"rig": {"backend": "local"}},
            "benchmarks": {"a": {"command": "a"}},
        }
        suite |= {"schedule": self.schedule} if self.schedule else {}
        folder = self.runs.child(run_id)
        folder.write_all(
            {
                record.RUN_FILE: replace(info, **changes).to_json(),
                record.SUITE_FILE: yaml.safe_dump(suite),
                record.INPUTS_FILE: json.dumps({}),
            }
        )
        return Run(folder)

    def add(self, days_ago, executions, *, machine=None, hot=None, files=None, judged=True, **changes):
        """`hot` names the benchmarks with telemetry and says if they throttle. `files` go by benchmark too."""
        run, machine = self.open(days_ago, **changes), machine or facts()
        hardware = {
            f"{e.target} {e.host} {machine}": Machine(e.target, e.host, None, machine) for e in executions
        }
        executions = [replace(e, hardware=f"{e.target} {e.host} {machine}") for e in executions]
        placed = [
            self._placed(run, e, (hot or {}).get(e.benchmark), (files or {}).get(e.benchmark))
            for e in executions
        ]
        outcome = Outcome(tuple(placed), hardware)
        if files:
            write_outcome(run, outcome)
        load(run, outcome, self.connection)
        if judged:
            judge(run, outcome, self.connection)
        return run

    def _placed(self, run, each, hot, files):
        start, files = run.info.started_at, dict(files or {})
        each = replace(each, started_at=start, ended_at=start + timedelta(minutes=1))
        if hot is not None:
            samples = gpu_samples(start.timestamp(), hot)
            each = replace(each, telemetry=summarise(samples, None))
            files[SAMPLES_FILE] = samples.to_bytes()
        if files:
            each = replace(each, folder=execution_folder(each.target, each.host, each.case, each.attempt))
            run.folder.write_all({f"{each.folder}/{name}": content for name, content in files.items()})
        return each


def gpu_suite(connection, runs, name="gpus", nights=14):
    """The driver changed four nights ago, and since then `train` is a fifth slower. Tonight two cases broke."""
    suite = Nights(connection, runs, name)
    for ago in reversed(range(nights)):
        cases = [suite.measured("train", 400 if ago < 4 else 500), suite.measured("train", 450, "hpc")]
        cases += [
            suite.measured("gemm", level * factor, size=size, dtype=dtype)
            for size, level in (("1024", 300), ("4096", 640), ("16384", 610))
            for dtype, factor in (("bf16", 1), ("fp32", 0.5))
        ]
        cases.append(suite.measured("odd", 5, metric=MARKUP, unit=MARKUP, name=MARKUP))
        tonight = {}
        if ago == 0:
            cases.append(suite.broken("big", "fatal_pattern", "repeat 1 printed: CUDA out of memory"))
            cases.append(suite.broken("loud", "exit_code", f"repeat 1 ended with exit code 3: {MARKUP}"))
            logs = {"repeat-1.stderr.log": MARKUP, "page.html": MARKUP, "a #?%.log": "odd name"}
            tonight = {"files": {"loud": logs, "train": {"repeat-3.stdout.log": "step 100 of 100\n"}}}
        suite.add(
            ago, cases, machine=facts("575.51" if ago < 4 else "570.86"), hot={"train": ago == 0} if ago < 6 else None,
            judged=ago < 5 or nights > 14, note=MARKUP, **tonight,
        )  # fmt: skip


def fleet_suite(connection, runs, name="fleet", hosts=8):
    """One night, on which gpu03 was a quarter slower at `copy`, and gpu07 could not be reached."""
    suite = Nights(connection, runs, name, schedule=None)
    cases = []
    for host in (f"gpu{n:02}" for n in range(hosts)):
        if host == "gpu07":
            cases += [
                suite.broken(b, "unreachable", "ssh: no route to host", "rack", host)
                for b in ("copy", "launch")
            ]
        else:
            cases.append(
                suite.measured(
                    "copy", 41 if host == "gpu03" else 55, "rack", host, metric="rate", unit="GB/s"
                )
            )
            cases.append(
                suite.measured("launch", 2 if host == "gpu01" else 4, "rack", host, metric="time", unit="ms")
            )
    suite.add(0, cases, trigger="manual")
