import dataclasses

import psycopg2
import pytest

from nightbench.cluster.parsing import parse_snapshot
from nightbench.cluster.settings import load_clusters
from nightbench.errors import SuiteError
from nightbench.store.cluster import accounted_until, store_snapshot
from nightbench.store.migrations import migrate
from tests.rigs.slurm_listings import DELIMITER, NOW, accounted, answer, node, queued

DAY_S = 86400


def parsed(*arguments, **options):
    return parse_snapshot(answer(*arguments, **options), DELIMITER)


@pytest.fixture
def history(database):
    migrate(database)
    return database


def store(connection, *arguments, cluster="hpc", **options):
    return store_snapshot(connection, cluster, parsed(*arguments, **options), 90 * DAY_S)


def rows(connection, query):
    with connection, connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall()


def test_unreadable_rows_are_reported_and_the_rest_kept():
    snapshot = parsed(
        [
            queued(JobID=1, Name='a|"b"\n\n2|x\udcff'),
            queued(JobID=2, NumCPUs="many"),
            queued(JobID=3)[:100],
            queued(JobID=4, StartTime=10**30),
            "squeue: a site's notice",
            queued(JobID=5, Name="\nlast\n"),
        ],
        nodes=[node(), node(), node(NodeList="n2", CPUsState="?"), node(NodeList="n3", Reason="fan\nbroken")],
    )
    assert [(job.job_id, job.name) for job in snapshot.queue] == [(1, 'a|"b"\n\n2|x\ufffd'), (5, "\nlast\n")]
    assert [(each.node, each.reason) for each in snapshot.nodes] == [("n1", None), ("n3", "fan\nbroken")]
    assert (len(snapshot.problems), snapshot.unreadable_jobs) == (5, [2, 3, 4])


def test_unknown_unlimited_and_estimated_values_are_null():
    waiting = queued(
        State="PENDING", NodeList="", TimeLimit="UNLIMITED", MinMemory="0", NumNodes="2-4", NumCPUs="2K"
    )
    down = node(StateLong="down*", CPUsLoad="N/A", FreeMem="N/A")
    snapshot = parsed([waiting], [accounted(State="CANCELLED by 7", NodeList="None assigned")], [down])
    (job,), (cancelled,), (each,) = snapshot.queue, snapshot.accounts, snapshot.nodes
    assert (job.time_limit, job.start_time, job.end_time, job.exit_code, job.memory_per_node) == (None,) * 5
    assert (job.node_count, job.cpus, snapshot.shares) == (2, 2048, [])
    assert (cancelled.job_state, cancelled.start_time) == ("CANCELLED", None)
    assert (each.cpu_load, each.memory_used_mib, each.gpus, each.gpus_allocated) == (None, None, 8, 2)


def test_gpus_are_found_whether_or_not_accounting_tracks_them():
    jobs = [
        queued(tres_alloc="cpu=8,gres/gpu=4,gres/gpu:h100=4"),
        queued(NumNodes=2, tres_per_node="gres/gpu:a100:3"),
        queued(NumTasks=5, tres_per_task="cpu=2,gres/gpu=1"),
        queued(),
    ]
    assert [(job.gpus, job.gpu_type) for job in parsed(jobs).queue] == [
        (4, "h100"),
        (6, "a100"),
        (5, None),
        (0, None),
    ]


def test_a_reused_id_and_a_second_cluster_overwrite_nothing(history):
    store(history, [queued(Name="old", State="COMPLETED")])
    store(history, [queued(Name="new", SubmitTime=NOW + 50)], at=NOW + 60)
    store(history, [queued(Name="other")], cluster="twin")
    assert rows(
        history, "SELECT cluster, name, job_state FROM nightbench.slurm_jobs ORDER BY 1, submit_time"
    ) == [
        ("hpc", "old", "COMPLETED"),
        ("hpc", "new", "RUNNING"),
        ("twin", "other", "RUNNING"),
    ]


def test_a_job_that_ends_unseen_is_unknown_until_the_accounts_tell(history):
    query = (
        "SELECT job_state, extract(epoch FROM last_seen_at), exit_code, command FROM nightbench.slurm_jobs"
    )
    store(history, [queued()])
    store(history, [queued(NumCPUs="?")], at=NOW + 60)
    assert rows(history, query) == [("RUNNING", None, None, "/home/ada/run.sh")]
    store(history, at=NOW + 120)
    assert rows(history, query) == [("UNKNOWN", NOW + 60, None, "/home/ada/run.sh")]
    store(history, [], [accounted(State="FAILED", ExitCode="3:0")], at=NOW + 180)
    assert rows(history, query) == [("FAILED", None, 3, "/home/ada/run.sh")]


def test_a_snapshot_is_stored_whole_and_once_and_old_samples_go(history):
    count = "SELECT count(*) FROM nightbench.slurm_nodes UNION ALL SELECT count(*) FROM nightbench.slurm_node_jobs"
    assert [store(history, [queued()], nodes=[node()], at=NOW + n) for n in (0, 0, DAY_S)] == [
        True,
        False,
        True,
    ]
    faulty = parsed([queued(JobID=2)], nodes=[node()], at=NOW + 200 * DAY_S)
    with pytest.raises(psycopg2.IntegrityError):
        store_snapshot(history, "hpc", dataclasses.replace(faulty, nodes=faulty.nodes * 2), DAY_S)
    assert (rows(history, count), accounted_until(history, "hpc")) == ([(2,), (2,)], NOW + DAY_S)
    store(history, nodes=[node()], at=NOW + 90 * DAY_S + 1)
    assert rows(history, count) == [(2,), (1,)]
    assert rows(history, "SELECT job_id FROM nightbench.slurm_jobs") == [(1,)]


def test_the_list_of_clusters_is_checked(tmp_path):
    path = tmp_path / "clusters.yaml"
    assert load_clusters(path).clusters == {}
    path.write_text("# none yet\n")
    assert load_clusters(path).clusters == {}
    path.write_text("clusters:\n  here:\n  hpc: {connection: login, keep: 30d}\n")
    settings = load_clusters(path)
    assert (settings.every, [each.keep / DAY_S for each in settings.clusters.values()]) == (300, [90, 30])
    path.write_text("clusters: {hpc: {hosts: login}}\nevery: 10s\n")
    with pytest.raises(SuiteError, match=r"clusters.yaml:2: every: is under a minute"):
        load_clusters(path)
