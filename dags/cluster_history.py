"""The Airflow DAG that records the Slurm clusters listed in include/clusters.yaml, if there are any."""

from pathlib import Path

from nightbench.airflow.cluster_history import cluster_history_dag

dag = cluster_history_dag(Path(__file__).parent.parent / "include" / "clusters.yaml")
