"""Stands for Airflow's tables of DAGs and their runs, where a test has no Airflow."""

from datetime import UTC, datetime

from nightbench.pages.dags import DagRun


class KnownDags:
    """A DAG that is not in `dags` has the state `dag_state`, and any run of it is still going."""

    def __init__(self):
        self.dag_state, self.dags, self.dag_run_tasks = "active", [], None

    def state(self, dag_id):
        return next((dag.state for dag in self.dags if dag.id == dag_id), self.dag_state)

    def of_suites(self, also):
        return self.dags

    def runs(self, keys):
        described = {dag.id for dag in self.dags}
        found = {key: DagRun(key[1], datetime.now(UTC), "running") for key in keys if key[0] not in described}
        return found | {(d.id, run.id): run for d in self.dags for run in d.runs if (d.id, run.id) in keys}

    def tasks(self, dag_id, dag_run_id):
        return self.dag_run_tasks
