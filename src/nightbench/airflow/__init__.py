"""nightbench in Airflow: a DAG for each suite file, or its tasks for a DAG of your own."""

from nightbench.airflow import import_limit  # noqa: F401 - first, since the other imports are the slow ones
from nightbench.airflow.bisect import bisect_dag
from nightbench.airflow.dags import suite_dag, suite_dags
from nightbench.airflow.gate import gate_dag
from nightbench.airflow.group import SuiteTaskGroup
from nightbench.airflow.operators import (
    AggregateOperator,
    DetectHardwareOperator,
    KubernetesSubmitOperator,
    LoadOperator,
    PrepareOperator,
    ReportOperator,
    SlurmSubmitOperator,
    SSHSubmitOperator,
    SubmitOperator,
)
from nightbench.airflow.params import suite_params
from nightbench.airflow.sensor import TelemetrySensor
from nightbench.airflow.verdicts import ConfirmOperator, JudgeOperator

__all__ = [
    "AggregateOperator",
    "ConfirmOperator",
    "DetectHardwareOperator",
    "JudgeOperator",
    "KubernetesSubmitOperator",
    "LoadOperator",
    "PrepareOperator",
    "ReportOperator",
    "SSHSubmitOperator",
    "SlurmSubmitOperator",
    "SubmitOperator",
    "SuiteTaskGroup",
    "TelemetrySensor",
    "bisect_dag",
    "gate_dag",
    "suite_dag",
    "suite_dags",
    "suite_params",
]
