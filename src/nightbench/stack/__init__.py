"""The embedded stack: Postgres, Airflow and the demo's sshd, on loopback. Airflow runs as subprocesses."""

from nightbench.stack.api import AirflowApi, ApiError
from nightbench.stack.postgres import Postgres
from nightbench.stack.sshd import Sshd
from nightbench.stack.stack import PARTS, Stack

__all__ = ["PARTS", "AirflowApi", "ApiError", "Postgres", "Sshd", "Stack"]
