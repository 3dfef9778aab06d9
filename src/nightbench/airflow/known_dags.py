"""Airflow's DAGs as its own database has them. Only the API server may read that."""

from collections.abc import Collection

from airflow.models.dag import DagModel

from nightbench.pages.dags import DagRunKey, DagState


class KnownDags:
    def state(self, dag_id: str) -> DagState:
        dag = DagModel.get_dagmodel(dag_id)
        return "gone" if dag is None or dag.is_stale else "paused" if dag.is_paused else "active"

    def of_suites(self, also: Collection[str]) -> None:
        return None

    def runs(self, keys: Collection[DagRunKey]) -> None:
        return None
