"""Puts nightbench's results into the Airflow UI.

Every Airflow process loads this file, each task included. Only the API server reads the properties, so the
imports wait in them.
"""

from functools import cached_property
from typing import Any

from airflow.sdk.plugins_manager import AirflowPlugin


class NightbenchPlugin(AirflowPlugin):
    name = "nightbench"

    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        from nightbench.airflow.ui import fastapi_apps

        return fastapi_apps()

    @cached_property
    def external_views(self) -> list[Any]:  # type: ignore[override]
        from nightbench.airflow.links import external_views

        return external_views()

    @cached_property
    def operator_extra_links(self) -> list[Any]:  # type: ignore[override]
        from nightbench.airflow.links import task_links

        return task_links()
