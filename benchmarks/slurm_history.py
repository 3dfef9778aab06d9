"""How long a snapshot of a large cluster takes to parse and store, and in how much memory.

python -m benchmarks.slurm_history [--nodes 2000] [--jobs 50000]
"""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
import psycopg2

from nightbench.cluster.parsing import parse_snapshot
from nightbench.stack import Postgres
from nightbench.store.cluster import store_snapshot
from nightbench.store.migrations import migrate

listings = importlib.import_module("tests.rigs.slurm_listings")


def cluster_at(minute: int, nodes: int, jobs: int) -> dict[str, Any]:
    """A fifth of the jobs run, a tenth of those on two nodes. Every priority changes from minute to minute."""
    queue, extras, now = [], {}, listings.NOW + 60 * minute
    for job in range(1, jobs + 1):
        first = job // 5 % (nodes - 1)
        where = (
            f"gpu[{first:04}-{first + 1:04}]" if job % 50 == 0 else f"gpu{first:04}" if job % 5 == 0 else ""
        )
        if "[" in where:
            extras[str(job)] = [f"Nodes={where} CPU_IDs=0-3"]
        queue.append(
            listings.queued(
                JobID=job,
                Name=f"sweep|{job}",
                State="RUNNING" if where else "PENDING",
                NodeList=where,
                NumNodes=1 + ("[" in where),
                SubmitTime=listings.NOW - job,
                PriorityLong=job + minute,
                WorkDir=f"/scratch/user{job % 300}/experiments/run-{job}",
                tres_alloc=f"cpu=8,mem={job % 500}G,node=1,gres/gpu={job % 8 + 1}",
            )
        )
    ended = [listings.accounted(JobIDRaw=jobs + 1 + n + 400 * minute) for n in range(jobs // 25)]
    names = [listings.node(NodeList=f"gpu{n:04}") for n in range(nodes)]
    answer: dict[str, Any] = listings.answer(queue, ended, names, now, extras)
    return answer


def measure(what: str, path: Path, url: str) -> None:
    """In a process of its own, so that the peak is that of one snapshot."""
    with contextlib.closing(psycopg2.connect(url)) as connection:
        migrate(connection)
        server = psutil.Process(connection.get_backend_pid())
        began, cpu_s = time.perf_counter(), -time.process_time() - sum(server.cpu_times()[:2])
        snapshot = parse_snapshot(json.loads(path.read_text()), listings.DELIMITER)
        parsed = time.perf_counter()
        assert not snapshot.problems
        assert store_snapshot(connection, "big", snapshot, 90 * 86400)
        stored = time.perf_counter()
        cpu_s += time.process_time() + sum(server.cpu_times()[:2])
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(
        f"{what}: {len(snapshot.nodes):,} nodes and {len(snapshot.queue):,} jobs in {stored - began:.1f} s "
        f"(parse {parsed - began:.1f}, store {stored - parsed:.1f}); {cpu_s:.1f} s of CPU with Postgres; "
        f"peak {peak_mb:.0f} MB"
    )


def write(path: Path, minute: int, nodes: int, jobs: int) -> None:
    path.write_text(json.dumps(cluster_at(minute, nodes, jobs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server, path = Postgres(Path(folder) / "postgres"), Path(folder) / "answer.json"
        server.start()
        try:
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                for minute, what in enumerate(["every job new", "every job changed"]):
                    pool.apply(write, (path, minute, options.nodes, options.jobs))
                    pool.apply(measure, (what, path, server.url))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
