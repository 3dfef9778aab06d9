"""What the pages need from the server around them, and what one request works with."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from psycopg2.extensions import connection as Connection

from nightbench.pages.dags import Dags
from nightbench.pages.files import RunFiles
from nightbench.run.record import RunRecord
from nightbench.store.pages_runs import Scope


class Viewer(Protocol):
    """Someone who has logged in."""

    @property
    def name(self) -> str: ...

    def readable(self, dag_ids: Collection[str]) -> list[str]:
        """Those whose runs they may see."""

    def may_read_logs(self, dag_id: str) -> bool: ...

    def may_edit(self, dag_id: str) -> bool: ...

    def ask_airflow(self, method: str, path: str, body: object = None) -> Any:
        """Its REST API, below /api/v2, as this user. Raises `HTTPException` with any refusal."""


@dataclass(frozen=True)
class Site:
    root: str
    """The path of the pages, without a slash at its end."""
    airflow_root: str
    runs_url: str
    database: Callable[[], AbstractContextManager[Connection]]
    dags: Dags


@dataclass(frozen=True)
class Visit:
    site: Site
    viewer: Viewer
    scope: Scope
    now: datetime

    def files(self, run: RunRecord) -> RunFiles | None:
        """None for a viewer who may not read the DAG's logs, which a run's files hold too."""
        return RunFiles(self.site.runs_url, run.run_id) if self.viewer.may_read_logs(run.dag) else None


class Page(NamedTuple):
    template: str
    values: Mapping[str, Any]


class Paging(NamedTuple):
    """Pages count from 1."""

    page: int
    size: int

    @property
    def skip(self) -> int:
        return (self.page - 1) * self.size
