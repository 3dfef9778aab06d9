"""Snapshots of a real Slurm, into a real Postgres."""

import contextlib
import json

import psycopg2
import psycopg2.extras
import pytest

from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.cluster.recording import record
from nightbench.cluster.settings import Cluster
from nightbench.stack import ApiError
from nightbench.store.migrations import migrate
from tests.rigs.runs import Bench
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

AWKWARD = "a|b 'c'; DROP TABLE x\n12|größe"


def rows(connection, query, *values):
    with connection, connection.cursor(cursor_factory=psycopg2.extras.NamedTupleCursor) as cursor:
        cursor.execute(query, values)
        return cursor.fetchall() if cursor.description else []


def test_jobs_and_nodes_are_recorded_and_a_gap_is_made_up(slurm, database, tmp_path):
    migrate(database)
    cluster = Cluster.model_validate({**slurm.over_ssh, "workdir": str(tmp_path / "work")})

    def snapshot(name="hpc"):
        assert record(name, cluster, database, OUTSIDE_AIRFLOW.connect_ssh).problems == []

    def job(number, name="hpc"):
        query = "SELECT * FROM nightbench.slurm_jobs WHERE cluster = %s AND job_id = %s ORDER BY submit_time"
        return rows(database, query, name, number)

    wide = slurm.sbatch(
        "sleep 600",
        f"-J{AWKWARD}",
        "-wn[1-2]",
        "-n3",
        "--gpus-per-node=1",
        "--mem=100M",
        "--deadline=now+2days",
    )
    array = slurm.sbatch("sleep 600", "-wn3", "--array=1-5%1", "--mem-per-cpu=10", "--time=5")
    failed = slurm.sbatch("exit 3", "-wn3")
    requeued = slurm.sbatch("sleep 600", "-wn3")
    suspended = slurm.sbatch("sleep 600", "-wn3")
    states = ["RUNNING", "FAILED", "RUNNING", "RUNNING"]
    wait_until(lambda: [slurm.state(each) for each in (wide, failed, requeued, suspended)] == states, 60, 0.3)
    slurm.run("scontrol", "suspend", suspended)
    snapshot()

    (row,) = job(wide)
    assert (row.name, row.job_state, row.nodes, row.batch_host) == (AWKWARD, "RUNNING", ["n1", "n2"], "n1")
    assert (row.cpus, row.tasks, row.gpus, row.memory_per_node, row.memory_per_cpu) == (3, 3, 2, 100, None)
    assert (row.end_time, row.exit_code, row.deadline > row.start_time >= row.submit_time) == (
        None,
        None,
        True,
    )
    assert [(each.job_state, each.exit_code) for each in job(failed)] == [("FAILED", 3)]
    assert job(suspended)[0].suspend_time >= job(suspended)[0].start_time
    tasks = "SELECT array_task_id, array_tasks, memory_per_cpu, time_limit FROM nightbench.slurm_jobs"
    assert rows(database, tasks + " WHERE array_job_id = %s ORDER BY 1", array) == [
        (1, None, 10, 5),
        (None, "2-5%1", 10, 5),
    ]
    shares = rows(database, "SELECT * FROM nightbench.slurm_node_jobs WHERE node < 'n3' ORDER BY node")
    assert [(each.jobs, each.cpus) for each in shares] == [([int(wide)], [2]), ([int(wide)], [1])]
    nodes = rows(database, "SELECT * FROM nightbench.slurm_nodes ORDER BY node")
    assert [(n.node, n.state, n.cpus_allocated, n.gpus, n.gpus_allocated) for n in nodes[:2]] == [
        ("n1", "mixed", 2, 2, 1),
        ("n2", "mixed", 1, 2, 1),
    ]
    assert (len(nodes), nodes[0].memory_mib, nodes[0].cpu_load >= 0) == (3, 4000, True)

    # While nobody polls, a case runs beside the wide job, and another job is requeued.
    bench = Bench(tmp_path, {"backend": "slurm", "workdir": str(tmp_path / "work"), **slurm.over_ssh})
    case = bench.run({"b": {"command": "sleep 1", "slurm": {"extra_args": ["-w n2"]}}})["b"]
    slurm.run("scontrol", "requeue", requeued)
    wait_until(lambda: "REQUEUED" in slurm.run("sacct", "-XDnj", requeued, "-o", "State"), 60, 0.3)
    wait_until(lambda: slurm.state(requeued) == "PENDING", 60, 0.3)
    snapshot()
    assert [(each.job_state, each.restart_cnt, bool(each.end_time)) for each in job(requeued)] == [
        ("REQUEUED", 0, True),
        ("PENDING", 1, False),
    ]
    assert len(job(wide) + job(failed)) == 2

    # A second cluster with the same ids and ClusterName, whose controller has forgotten every job.
    wait_until(
        lambda: "COMPLETED" in slurm.run("sacct", "-Xnj", case.details["job_id"], "-o", "State"), 60, 0.3
    )
    snapshot("twin")
    forgetful = cluster.model_copy(update={"init": f"PATH={tmp_path}:$PATH"})
    (tmp_path / "squeue").symlink_to("/bin/true")
    record("forgetful", forgetful, database, OUTSIDE_AIRFLOW.connect_ssh)
    (made_up,), (seen,) = job(failed, "forgetful"), job(failed)
    for field in (
        "job_state",
        "exit_code",
        "nodes",
        "cpus",
        "submit_time",
        "start_time",
        "end_time",
        "user_name",
    ):
        assert getattr(made_up, field) == getattr(seen, field)
    rows(
        database, "DELETE FROM nightbench_data.slurm_jobs WHERE cluster <> 'hpc' AND name LIKE 'nightbench%%'"
    )

    rows(
        database,
        """INSERT INTO nightbench_data.runs (run_id, suite, trigger, build_number, build, params, baseline,
             whole_suite, started_at) VALUES ('r', 's', 'manual', 1, '1', '{}', true, true, now());
           INSERT INTO nightbench_data.executions (run_id, target, host, benchmark, case_id, attempt, purpose,
             status, started_at, ended_at, details)
             VALUES ('r', 't', '', 'b', 'b', 1, 'measure', 'passed', %s, %s, %s)""",
        case.started_at,
        case.ended_at,
        json.dumps(case.details),
    )
    (neighbour,) = rows(database, "SELECT * FROM nightbench.slurm_neighbours")
    assert (neighbour.cluster, neighbour.job_id, neighbour.shared_nodes) == ("hpc", int(wide), ["n2"])
    assert neighbour.shared_s == pytest.approx(case.duration_s, abs=0.01)


def test_the_dag_exists_once_a_cluster_is_listed_and_records_it(stack, slurm, tmp_path):
    api, listing, dag_file = (
        stack.api(),
        stack.project / "include/clusters.yaml",
        stack.dags_folder / "cluster_history.py",
    )

    def runs():
        with contextlib.suppress(ApiError):
            return [run["state"] for run in api.get("dags/cluster_history/dagRuns")["dag_runs"]]

    assert not runs()
    login = json.loads(slurm.connection)
    api.post("connections", json=login | {"connection_id": "login", "extra": json.dumps(login["extra"])})
    listing.write_text(f"every: 1m\nclusters:\n  hpc: {{connection: login, workdir: '{tmp_path}'}}\n")
    dag_file.touch()
    try:
        wait_until(lambda: {"success", "failed"} & set(runs() or ()), 180, 0.5)
        assert "failed" not in runs()
    finally:
        listing.unlink()
        with contextlib.suppress(ApiError):
            api.patch("dags/cluster_history", json={"is_paused": True})
    with contextlib.closing(psycopg2.connect(stack.database_url)) as database:
        nodes = rows(database, "SELECT DISTINCT cluster, node FROM nightbench.slurm_nodes ORDER BY node")
    assert nodes == [("hpc", "n1"), ("hpc", "n2"), ("hpc", "n3")]
