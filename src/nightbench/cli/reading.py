"""Where the commands that read get their answers: the database, a server or a run's folder. All give the same."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from nightbench import locations
from nightbench.actions import showing
from nightbench.actions.logs import CaseLogs, LogChoice, logs_of
from nightbench.actions.showing import ShownRun
from nightbench.actions.trending import TrendFilter, Trends, trends_of
from nightbench.cli.server import server_at
from nightbench.errors import NightbenchError
from nightbench.pages.files import RunFiles
from nightbench.presentation.wording import line
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run
from nightbench.store import listings
from nightbench.store.filters import Filter, FindingFilter, Paged, RunFilter
from nightbench.store.items import FindingItem, Item, Listing, RunItem, SuiteItem
from nightbench.store.names import check_suite
from nightbench.store.pages_runs import Scope, open_scope

if TYPE_CHECKING:
    from nightbench.stack.api import AirflowApi

F = TypeVar("F", bound=Filter)
P = TypeVar("P", bound=Paged)
T = TypeVar("T", bound=Item)

_LONGEST_ERROR = 4000


class StoredReader:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def suites(self, asked: Paged) -> Listing[SuiteItem]:
        return listings.suites(self._scope, asked)

    def runs(self, asked: RunFilter) -> Listing[RunItem]:
        return listings.runs(self._scope, asked)

    def findings(self, asked: FindingFilter) -> Listing[FindingItem]:
        return listings.findings(self._scope, asked)

    def trends(self, asked: TrendFilter) -> Trends:
        return trends_of(self._scope, asked)

    def run(self, run_id: str) -> ShownRun:
        found = listings.run(self._scope, run_id)
        return showing.stored_run(self._scope, found, RunFolder(locations.runs_url()).child(run_id))

    def logs(self, run_id: str, asked: LogChoice) -> CaseLogs:
        found = listings.run(self._scope, run_id)
        files = RunFiles(locations.runs_url(), run_id)
        return logs_of(found, listings.executions(self._scope, found), files, asked)


class ServerReader:
    def __init__(self, api: "AirflowApi") -> None:
        self._api = api

    def suites(self, asked: Paged) -> Listing[SuiteItem]:
        return self._get("suites", Listing[SuiteItem], asked)

    def runs(self, asked: RunFilter) -> Listing[RunItem]:
        return self._get("runs", Listing[RunItem], asked)

    def findings(self, asked: FindingFilter) -> Listing[FindingItem]:
        return self._get("findings", Listing[FindingItem], asked)

    def trends(self, asked: TrendFilter) -> Trends:
        return self._get("trends", Trends, asked)

    def run(self, run_id: str) -> ShownRun:
        return self._get(_path_of(run_id), ShownRun, Filter())

    def logs(self, run_id: str, asked: LogChoice) -> CaseLogs:
        return self._get(f"{_path_of(run_id)}/logs", CaseLogs, asked)

    def _get(self, path: str, answer: type[T], asked: Filter) -> T:
        body = self._api.nightbench("GET", path, params=asked.model_dump(mode="json", exclude_none=True))
        try:
            return answer.model_validate(body)
        except ValidationError:
            raise NightbenchError(
                f"{self._api.url} answers {path} in a form that this nightbench cannot read; use the server's version"
            ) from None


class _CaseFiles:
    """`RunFiles` wants a folder that is named like a run, and the user names this one."""

    def __init__(self, folder: str) -> None:
        self._files = RunFiles(folder, "cases")

    def listing(self, folder: str) -> dict[str, int]:
        return self._files.listing(folder.removeprefix("cases/"))

    def tail(self, name: str, most_bytes: int) -> str:
        return self._files.tail(name.removeprefix("cases/"), most_bytes)


class FolderReader:
    """Of a run that is given by the path or URL of its folder."""

    def run(self, folder: str) -> ShownRun:
        return showing.run_in_folder(Run(RunFolder(folder)))

    def logs(self, folder: str, asked: LogChoice) -> CaseLogs:
        return logs_of(*showing.attempts_in_folder(Run(RunFolder(folder))), _CaseFiles(folder), asked)


@contextlib.contextmanager
def reader_of(server: str | None) -> Iterator[StoredReader | ServerReader]:
    with _harmless_errors():
        if server is not None:
            yield ServerReader(server_at(server))
            return
        from nightbench.cli.database import database  # slow to import

        with database() as connection:
            yield StoredReader(open_scope(connection, list))


@contextlib.contextmanager
def reader_of_run(server: str | None, run: str) -> Iterator[StoredReader | ServerReader | FolderReader]:
    if server is None and ("/" in run or os.path.isfile(os.path.join(run, RUN_FILE))):
        with _harmless_errors():
            yield FolderReader()
    else:
        if run != line(run, len(run)):
            raise NightbenchError(f"{run!r} is not a run's id; `nightbench runs` lists them")
        with reader_of(server) as reader:
            yield reader


def asking(kind: type[F], /, **options: Any) -> F:
    """The options have the names of the filter's fields."""
    try:
        return kind(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        said = "; ".join(f"--{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise NightbenchError(said) from None


def gathered(page_of: Callable[[P], Listing[T]], asked: P, most: int | None) -> tuple[list[T], int]:
    """The first `most` items, or all of them, and how many are left."""
    items: list[T] = []
    while True:
        limit = min(asked.MOST, most - len(items)) if most else asked.MOST
        page = page_of(asked.model_copy(update={"limit": limit, "offset": len(items)}))
        items += page.items
        if not page.items or len(items) in (most, page.total):
            return items, max(0, page.total - len(items))


def check_known(reader: StoredReader | ServerReader, suite: str | None) -> None:
    """A misspelt suite must not read as one with nothing to report."""
    if suite is not None:
        check_suite(suite, [each.suite for each in gathered(reader.suites, Paged(), None)[0]])


def _path_of(run_id: str) -> str:
    if "/" in run_id or not run_id.strip("."):
        raise NightbenchError(
            f'--server takes a run\'s id, and "{run_id}" is none; `nightbench runs` lists them'
        )
    return f"runs/{quote(run_id, safe='')}"


@contextlib.contextmanager
def _harmless_errors() -> Iterator[None]:
    """They quote names that came from targets."""
    try:
        yield
    except NightbenchError as error:
        raise NightbenchError(line(str(error), _LONGEST_ERROR)) from None
