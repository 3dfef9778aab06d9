"""How close the reported time from start to Ready is, for pods that turn Ready after a known delay.

    python benchmarks/kubernetes_ready.py           # as root: it starts the tests' one-node cluster

The aim is an error within the probe period plus 0.5 s. Beside it stands what the same pods' status fields give,
which is how most scripts time a pod.
"""

import argparse
import contextlib
import importlib
import json
import os
import statistics
import sys
import tempfile
import threading
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx

DELAYS_S = (2, 5, 9)
PROBE_PERIOD_S = 1
SLACK_S = 0.5


def from_status_fields(pod: dict[str, Any]) -> float | None:
    ready = [c for c in pod["status"].get("conditions", ()) if (c["type"], c["status"]) == ("Ready", "True")]
    if not ready:
        return None
    started = pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]
    return (
        datetime.fromisoformat(ready[0]["lastTransitionTime"]) - datetime.fromisoformat(started)
    ).total_seconds()


def watch_status_fields(bench: Any, seen: dict[str, dict[str, float]]) -> None:
    query = {"watch": "true", "resourceVersion": "0"}
    with (
        contextlib.suppress(httpx.HTTPError),
        bench.cluster.admin.stream("GET", bench.path("pods"), params=query) as response,
    ):
        for pod in (json.loads(line)["object"] for line in response.iter_lines()):
            if (seconds := from_status_fields(pod)) is not None:
                case = pod["metadata"]["annotations"]["nightbench/case"]
                seen.setdefault(case, {}).setdefault(pod["metadata"]["name"], seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    sys.path.insert(0, str(Path(__file__).parents[1]))
    # The tests' rigs carry no annotations.
    rig, benches = (
        importlib.import_module(f"tests.rigs.{name}") for name in ("kubernetes", "kubernetes_bench")
    )
    fields: dict[str, dict[str, float]] = {}
    with (
        rig.running_cluster() as cluster,
        tempfile.TemporaryDirectory() as folder,
        benches.pod_bench(cluster, Path(folder)) as bench,
    ):
        threading.Thread(target=watch_status_fields, args=(bench, fields), daemon=True).start()
        load = bench.server("load", 'sleep "$delay"') | {
            "matrix": {"delay": list(DELAYS_S)},
            "repeats": repeats,
        }
        cases = bench.run({"load": load})
    print("delay_s  reported_s (min, median, max)  worst_error_s  status_fields_s (min, max)")
    worst_s = 0.0
    for delay_s, case in zip(DELAYS_S, cases.values(), strict=True):
        if case.status != "passed":
            sys.exit(f"{case.case}: {case.reason}")
        times = [value.value for value in case.values if value.metric == "started_to_ready"]
        error_s, coarse = max(abs(each - delay_s) for each in times), fields[case.case].values()
        worst_s = max(worst_s, error_s)
        spread = f"{min(times):.2f}, {statistics.median(times):.2f}, {max(times):.2f}"
        print(f"{delay_s:<7}  {spread:<29}  {error_s:<13.2f}  {min(coarse):.0f}, {max(coarse):.0f}")
    print(
        f"Worst error {worst_s:.2f} s; the aim is {PROBE_PERIOD_S + SLACK_S} s. Load average {os.getloadavg()[0]:.1f}."
    )
    return int(worst_s > PROBE_PERIOD_S + SLACK_S)


if __name__ == "__main__":
    sys.exit(main())
