"""Checks what a whole suite needs: its sites, and what does not belong to any one of them."""

import asyncio
import logging
import os
import tempfile
import threading
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from nightbench import locations
from nightbench.actions.checking.sites import SiteChecks, sites_of
from nightbench.agent.checks.rows import Part, row, some
from nightbench.agent.secrets import masked
from nightbench.backends.checks import Check, node_count
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunInfo
from nightbench.steps.bundle import pack_files
from nightbench.steps.credentials import Credentials
from nightbench.steps.prepare import claim, write_snapshot
from nightbench.steps.secrets import declared_sources
from nightbench.steps.source import Repository
from nightbench.suite.cases import Selection, Suite, select
from nightbench.suite.identity import site_name

log = logging.getLogger(__name__)

_SOURCE_PATIENCE_S = 30
_QUIET_S = 5
Checker = Callable[[], Sequence[Check]]


@dataclass(frozen=True)
class Row:
    """`target` and `host` are empty for what belongs to the whole suite."""

    target: str
    host: str
    check: str
    ok: bool | None
    detail: str


async def check_suite(
    file: Path, whole: Suite, selection: Selection, credentials: Credentials, others: Mapping[str, Checker]
) -> list[Row]:
    """`others` are the front end's own checks, by name. Each runs in a thread."""
    suite = select(whole, selection)
    with tempfile.TemporaryDirectory(prefix="nightbench-check-") as folder:
        # A run that is never started, so that the plans are those of a real one.
        bundle, digests = pack_files(suite, file.resolve().parent)
        info = RunInfo("", suite.name, datetime.now(UTC), origin=str(file.absolute()), selection=selection)
        run = Run(claim(RunFolder(folder), replace(info, owner=uuid.uuid4().hex), info.started_at))
        write_snapshot(run, replace(whole, warnings=()), bundle, digests)
        run.whole_suite, run.suite = whole, suite
        sites = SiteChecks(run, bundle, credentials)
        work = {site_name(*site): _rows(*site, sites.check(*site)) for site in sites_of(suite)}
        work["the secrets"] = _rows("", "", _guarded("secrets", _secrets(suite, credentials)))
        checkers: dict[str, Checker] = {
            "source": partial(_source, suite, file),
            "runs": _runs_folder,
            **others,
        }
        for name, checker in checkers.items():
            work[f"the {name}"] = _rows("", "", _guarded(name, _in_a_thread(checker)))
        rows = await _all_of(work)
    # A local target inherits these, and an `init` that fails is quoted.
    secrets = [os.environ.get(each[4:], "") for each in declared_sources(whole) if each.startswith("env:")]
    rows = [replace(each, detail=masked(each.detail, secrets)) for each in rows]
    order = [*suite.settings.targets, ""]
    return sorted([*rows, *_host_counts(suite, rows)], key=lambda each: order.index(each.target))


def _host_counts(suite: Suite, rows: Sequence[Row]) -> Iterator[Row]:
    """For `expect: {nodes}` on a target whose back end has not counted them."""
    for name in dict.fromkeys(case.target for case in suite.cases):
        own, expect = [each for each in rows if each.target == name], suite.settings.targets[name].expect
        if expect and expect.nodes and all(each.check != "nodes" for each in own):
            hosts = {e.host or name: {"unusable": not e.ok and "no login"} for e in own if e.check == "login"}
            yield Row(name, "", *astuple(node_count(hosts, expect.nodes)))


async def _all_of(work: Mapping[str, Coroutine[Any, Any, list[Row]]]) -> list[Row]:
    tasks = {name: asyncio.create_task(each) for name, each in work.items()}
    await asyncio.wait(tasks.values(), timeout=_QUIET_S)
    if late := [name for name, task in tasks.items() if not task.done()]:
        log.info("Waiting for %s", some(late))
    return [each for rows in await asyncio.gather(*tasks.values()) for each in rows]


async def _in_a_thread(checker: Checker) -> Sequence[Check]:
    """Not one of a pool, for which Ctrl-C would wait as long as a first fetch takes."""
    answer: Future[Sequence[Check]] = Future()
    answer.set_running_or_notify_cancel()

    def work() -> None:
        try:
            answer.set_result(checker())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(answer)


async def _rows(target: str, host: str, checks: Awaitable[Sequence[Check]]) -> list[Row]:
    return [Row(target, host, each.check, each.ok, each.detail) for each in await checks]


async def _guarded(name: str, checks: Awaitable[Sequence[Check]]) -> Sequence[Check]:
    try:
        return await checks
    except (NightbenchError, ConnectionError) as error:
        return [Check(name, False, str(error))]
    except Exception as error:  # Whatever one check does, the others are shown.
        return [Check(name, False, f"the check itself failed, with {type(error).__name__}")]


async def _secrets(suite: Suite, credentials: Credentials) -> list[Check]:
    """Those that are sent along. Each site looks for the others."""
    parts: list[Part] = []
    for source in declared_sources(suite):
        kind, _, name = source.partition(":")
        if kind == "env" and os.environ.get(name):
            parts.append((True, f"{name} is set here"))
        elif kind == "variable" and await credentials.variable(name):
            parts.append((True, f"the Variable {name} is set"))
        elif kind == "variable":
            remedy = f"add the line `AIRFLOW_VAR_{name.upper()}=VALUE` to nightbench.env"
            parts.append((False, f'the Variable "{name}" is missing or empty; {remedy}'))
    return [Check(**row("secrets", parts))] if parts else []


def _source(suite: Suite, file: Path) -> list[Check]:
    if not (source := suite.settings.source):
        return []
    repository = Repository(source.git, file)
    repository.reach(_SOURCE_PATIENCE_S)
    return [Check("source", True, f"{source.ref} is {repository.resolve(source.ref)[:10]}")]


def _runs_folder() -> list[Check]:
    name = f".check-{uuid.uuid4().hex}"
    try:
        runs = RunFolder(locations.runs_url())
        runs.write(name, b"check")
        runs.remove(name)
    except (NightbenchError, OSError) as error:
        remedy = "to keep runs elsewhere, add the line `NIGHTBENCH_RUNS=FOLDER` to nightbench.env"
        return [Check("runs", False, f"{error}; {remedy}")]
    return [Check("runs", True, f"{runs.address('').rstrip('/')} can be written")]
