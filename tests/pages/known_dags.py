"""Stands for Airflow's table of DAGs, where a test has no Airflow."""


class KnownDags:
    def __init__(self):
        self.dag_state = "active"

    def state(self, dag_id):
        return self.dag_state
