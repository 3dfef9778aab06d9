"""Airflow's DAGs as its own database has them. Only the API server may read that."""

from airflow.models.dag import DagModel

from nightbench.pages.dags import DagState


class KnownDags:
    def state(self, dag_id: str) -> DagState:
        dag = DagModel.get_dagmodel(dag_id)
        return "gone" if dag is None or dag.is_stale else "paused" if dag.is_paused else "active"
