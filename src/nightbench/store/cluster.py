"""A cluster's history: its jobs, and what each node was doing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.store.copying import copy_rows
from nightbench.store.sql import execute


class Job(NamedTuple):
    """Named as the view's columns. Times are Unix time, memory is in MiB and `time_limit` in minutes."""

    job_id: int
    submit_time: int
    job_state: str
    ended: bool
    nodes: str
    """Their names, joined by commas."""
    array_job_id: int | None
    array_task_id: int | None
    array_tasks: str | None
    name: str
    user_id: int | None
    user_name: str
    group_id: int | None
    slurm_cluster: str | None
    partition: str
    current_working_directory: str
    node_count: int | None
    cpus: int | None
    priority: int | None
    time_limit: int | None
    eligible_time: int | None
    start_time: int | None
    end_time: int | None
    exit_code: int | None
    exit_signal: int | None
    derived_exit_code: int | None
    gpus: int | None
    gpu_type: str | None
    memory_per_node: int | None
    memory_per_cpu: int | None
    # sacct has none of these.
    command: str | None = None
    batch_flag: bool | None = None
    batch_host: str | None = None
    tasks: int | None = None
    tasks_per_node: int | None = None
    cpus_per_task: int | None = None
    deadline: int | None = None
    preempt_time: int | None = None
    suspend_time: int | None = None
    resize_time: int | None = None
    restart_cnt: int | None = None


class Share(NamedTuple):
    """A running job's part of one node."""

    node: str
    job_id: int
    cpus: int | None


class Node(NamedTuple):
    node: str
    state: str
    reason: str | None
    cpu_load: float | None
    cpus: int | None
    cpus_allocated: int | None
    memory_mib: int | None
    memory_allocated_mib: int | None
    memory_used_mib: int | None
    gpus: int
    gpus_allocated: int


@dataclass(frozen=True)
class Snapshot:
    taken_at: int
    """Unix time on the cluster's clock, as is `accounted_until`."""
    accounted_until: int
    queue: Sequence[Job]
    accounts: Sequence[Job]
    shares: Sequence[Share]
    nodes: Sequence[Node]
    problems: Sequence[str] = ()
    unreadable_jobs: Sequence[int] = ()
    """In the queue, though not in `queue`."""


def accounted_until(connection: Connection, cluster: str) -> int | None:
    with connection:
        rows = execute(connection, "slurm.accounted_until", cluster=cluster)
    return rows[0][0] if rows else None


def store_snapshot(connection: Connection, cluster: str, snapshot: Snapshot, keep_s: float) -> bool:
    """In one transaction. False, with nothing changed, if a snapshot as new has overtaken it."""
    values = {
        "cluster": cluster,
        "taken_at": snapshot.taken_at,
        "accounted_until": snapshot.accounted_until,
        "keep_from": max(0, snapshot.taken_at - keep_s),
        "unreadable": list(snapshot.unreadable_jobs),
    }
    with connection:
        if execute(connection, "slurm.begin", **values)[0][0]:
            return False
        execute(connection, "slurm.stage")
        copy_rows(connection, "staged_jobs", Job._fields, snapshot.queue)
        copy_rows(connection, "staged_accounts", Job._fields, snapshot.accounts)
        copy_rows(connection, "staged_shares", Share._fields, snapshot.shares)
        for name in ("upsert_queue", "upsert_accounts", "mark_vanished", "clear_samples", "insert_node_jobs"):
            execute(connection, f"slurm.{name}", **values)
        moment = datetime.fromtimestamp(snapshot.taken_at, UTC)
        copy_rows(
            connection,
            "nightbench_data.slurm_nodes",
            ("cluster", "timestamp", *Node._fields),
            ((cluster, moment, *node) for node in snapshot.nodes),
        )
        execute(connection, "slurm.finish", **values)
    return True
