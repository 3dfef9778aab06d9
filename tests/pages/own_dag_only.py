"""An auth manager with permissions for each DAG, which Airflow's simple one lacks."""

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class OwnDagOnly(SimpleAuthManager):
    """A user may see the DAG of their own name, and not its logs."""

    def is_authorized_dag(self, *, method, user, access_entity=None, details=None):
        return bool(details) and details.id == user.username and access_entity != DagAccessEntity.TASK_LOGS
