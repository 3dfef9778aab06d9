"""What the pages ask Airflow about its DAGs, whoever is looking."""

from typing import Literal, Protocol

DagState = Literal["active", "paused", "gone"]


class Dags(Protocol):
    def state(self, dag_id: str) -> DagState: ...
