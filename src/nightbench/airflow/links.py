"""The ways from Airflow's own pages to nightbench's: the navigation, a tab on each DAG run, and task links."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import quote, urlencode, urlsplit

from airflow.sdk import BaseOperator, BaseOperatorLink, conf

from nightbench.airflow.base import StepOperator
from nightbench.airflow.operators import ReportOperator
from nightbench.airflow.sensor import TelemetrySensor

if TYPE_CHECKING:
    from airflow.sdk.types import TaskInstanceKey

PREFIX = "/nightbench"
_TAB = "nightbench-report"
_ICON = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='none' stroke='{}' stroke-width='2' "
    "stroke-linecap='round' stroke-linejoin='round'><path d='M3 3v18h18M7 8l3 1 3-1 3 8 4-1'/></svg>"
)


def airflow_root() -> str:
    """The path under which Airflow is served, without a slash at its end."""
    return urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")


def external_views() -> list[dict[str, Any]]:
    pages = airflow_root() + PREFIX
    icons = {
        key: f"data:image/svg+xml,{quote(_ICON.format(ink))}"
        for key, ink in (("icon", "#222"), ("icon_dark_mode", "#eee"))
    }
    entry = {"name": "Benchmarks", "destination": "nav", "href": f"{pages}/", **icons}
    return [
        # Airflow moves its frame only for an address that names a page, so the button names the overview.
        {**entry, "url_route": f"benchmarks{pages}/", "nav_top_level": True},
        # It finds the frame's view by the first part of that address, and lists each view in some menu.
        {**entry, "url_route": "benchmarks", "category": "browse"},
        {
            "name": "Report",
            "destination": "dag_run",
            "url_route": _TAB,
            "href": f"{pages}/dag-run?dag_id={{DAG_ID}}&run_id={{RUN_ID}}",
            **icons,
        },
    ]


def _family(operator: type[BaseOperator]) -> Iterator[type[BaseOperator]]:
    """Airflow matches a link to a task by its exact class."""
    yield operator
    for child in operator.__subclasses__():
        yield from _family(child)


class ResultsLink(BaseOperatorLink):
    name = "Benchmark results"
    operators: ClassVar = [*_family(StepOperator), *_family(TelemetrySensor)]

    def get_link(self, operator: BaseOperator, *, ti_key: "TaskInstanceKey") -> str:
        return f"{airflow_root()}/dags/{ti_key.dag_id}/runs/{quote(ti_key.run_id, safe='')}/plugin/{_TAB}"


class AllureLink(BaseOperatorLink):
    name = "Allure report"
    operators: ClassVar = [ReportOperator]

    def get_link(self, operator: BaseOperator, *, ti_key: "TaskInstanceKey") -> str:
        query = urlencode({"dag_id": ti_key.dag_id, "run_id": ti_key.run_id, "allure": "true"})
        return f"{airflow_root()}{PREFIX}/dag-run?{query}"


def task_links() -> list[BaseOperatorLink]:
    return [ResultsLink(), AllureLink()]
