"""The DAG that records Slurm clusters."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, BaseOperator, Context

from nightbench.cluster.settings import Cluster, load_clusters


class ClusterSnapshotOperator(BaseOperator):
    """Stores one snapshot. It is never retried: the next run makes up for it."""

    def __init__(self, *, name: str, cluster: Cluster, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._name, self._cluster = name, cluster

    def execute(self, context: Context) -> dict[str, int]:
        from nightbench.airflow.credentials import INSIDE_AIRFLOW
        from nightbench.airflow.database import database
        from nightbench.cluster.recording import record

        with database() as connection:
            snapshot = record(self._name, self._cluster, connection, INSIDE_AIRFLOW.connect_ssh)
        return {"nodes": len(snapshot.nodes), "jobs": len(snapshot.queue), "problems": len(snapshot.problems)}


def cluster_history_dag(clusters: str | Path, **dag_arguments: Any) -> DAG | None:
    """A task for each cluster that the file lists. With no file, or no cluster in it, there is no DAG."""
    settings = load_clusters(Path(clusters))
    if not settings.clusters:
        return None
    defaults: dict[str, Any] = {
        "dag_id": "cluster_history",
        "description": f"Records the jobs and nodes of {', '.join(settings.clusters)}",
        "schedule": timedelta(seconds=settings.every),
        "catchup": False,
        "max_active_runs": 1,
        "tags": ["nightbench", "slurm"],
    }
    with DAG(**(defaults | dag_arguments)) as dag:
        for name, cluster in settings.clusters.items():
            ClusterSnapshotOperator(
                task_id=name, name=name, cluster=cluster, retries=0, execution_timeout=timedelta(minutes=10)
            )
    return dag
