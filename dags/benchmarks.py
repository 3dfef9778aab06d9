"""An Airflow DAG for each suite file in include/suites/."""

from pathlib import Path

from nightbench.airflow import suite_dags

suite_dags(Path(__file__).parent.parent / "include" / "suites")
