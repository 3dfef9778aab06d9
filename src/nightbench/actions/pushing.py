"""Stores results that were measured elsewhere as a run of one case, and judges it like a night."""

import contextlib
import hashlib
import re
import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple, cast

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError, ReadError, SuiteError
from nightbench.importing.upload import Receipt, Upload, check_upload_size
from nightbench.run.executions import Execution, Outcome, storable
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunRecord
from nightbench.steps.judging.judge import JudgingSettings, judge_record
from nightbench.steps.pushed import continuing, pushed_execution
from nightbench.store import pages_findings, pushes, verdicts
from nightbench.store.exporting import stored_run
from nightbench.store.pages_runs import Scope
from nightbench.store.runs import lock_suite, save_run
from nightbench.store.series import stored_series
from nightbench.store.transactions import joined
from nightbench.suite.cases import Suite
from nightbench.suite.identity import site_name
from nightbench.suite.loader import load_suite, suite_files
from nightbench.suite.values import first_few

# Without a build or a time, the same bytes after this long are another night's.
_SAME_SENDING = timedelta(hours=12)
_SUITES = Path("include/suites")
_DEFAULTS = "the format's headline metrics are judged, or else all, with no limits"


class _Rules(NamedTuple):
    suite: Suite | None
    source: str
    """Where the suite was found, or why it was not."""

    def declare(self, execution: Execution) -> bool:
        return bool(self.suite and execution.benchmark in self.suite.benchmark_names())

    def settings(self) -> JudgingSettings:
        return replace(JudgingSettings.of(self.suite), bisect=False) if self.suite else JudgingSettings()


def push(connection: Connection, upload: Upload, content: bytes, by: str, runs_url: str) -> Receipt:
    """All or nothing. What was sent before is not stored again, and gets the verdict that it has."""
    check_upload_size(len(content))
    rules = _rules(connection, upload.suite, runs_url)
    try:
        execution = pushed_execution(upload, content, rules.suite)
    except ReadError as error:
        raise ReadError(f"the file was refused, and nothing was stored: {error}") from None
    said = upload.model_copy(update={"case": execution.case}).model_dump_json(exclude={"better"})
    fingerprint = hashlib.sha256(said.encode() + content).hexdigest()
    remarks = [_decided_by(rules, execution), *(f"Note: {note}." for note in execution.notes)]
    with connection:
        lock_suite(connection, upload.suite)
        now, earlier = datetime.now(UTC), pushes.earlier(connection, fingerprint)
        if earlier and (upload.build or upload.time or now - earlier.pushed_at < _SAME_SENDING):
            again = f"This was pushed before, at {_moment(earlier.pushed_at)}, and is stored once."
            again += " Give a new measurement with the same bytes a --build of its own."
            return _receipt(connection, earlier.run_id, False, [again, *remarks])
        if earlier:
            remarks.append(f"The same bytes were pushed at {_moment(earlier.pushed_at)}; is the file new?")
        stored = stored_series(connection, upload.suite).values()
        execution = continuing(execution, stored, upload, rules.declare(execution))
        run = _run_of(connection, upload, execution, by, now)
        save_run(connection, run, rules.suite)
        pushes.record(connection, run.run_id, fingerprint, upload.time, storable(by), now)
        judge_record(joined(connection), run, rules.settings())
        if verdicts.standing(connection, run.run_id).superseded:
            remarks.append("Later results of this case are judged already, so this run changes no finding.")
        return _receipt(connection, run.run_id, True, remarks)


def _rules(connection: Connection, name: str, runs_url: str) -> _Rules:
    for file, suite in _suites_named(name):
        return _Rules(suite, f"the suite file {file.name}")
    with connection:
        run_id = pushes.last_night(connection, name)
    if run_id is None:
        return _Rules(None, f"No file in {_SUITES}/ has the suite {name}")
    with contextlib.suppress(NightbenchError, FileNotFoundError):
        return _Rules(Run(RunFolder(runs_url).child(run_id)).whole_suite, f"the suite as run {run_id} had it")
    return _Rules(None, f"The suite {name} is neither in {_SUITES}/ nor in the folder of its run {run_id}")


def _suites_named(name: str) -> Iterator[tuple[Path, Suite]]:
    for file in suite_files(_SUITES):
        try:
            suite = load_suite(file)
        except SuiteError as error:
            names = re.findall(r"""^name:\s*["']?([\w.-]+)""", file.read_text(errors="replace"), re.M)
            if name in (names or [file.stem]):
                raise SuiteError(
                    f"nothing was stored, since the suite's limits are unknown: {error}"
                ) from None
        else:
            if suite.name == name:
                yield file, suite


def _decided_by(rules: _Rules, execution: Execution) -> str:
    if rules.declare(execution):
        return f"Metrics, limits and fail_on_regression are those of {rules.source}."
    if rules.suite:
        return f"There is no benchmark {execution.benchmark} in {rules.source}, so {_DEFAULTS}."
    return f"{rules.source}, so {_DEFAULTS}, and a regression fails every push while it is open."


def _run_of(
    connection: Connection, upload: Upload, execution: Execution, by: str, now: datetime
) -> RunRecord:
    if upload.time and (
        other := pushes.at_the_same_time(connection, upload.suite, execution.place, upload.time)
    ):
        raise NightbenchError(
            f"nothing was stored, since run {other} has other results of {execution.case} for that time; "
            "give another --time, or `nightbench forget` that run"
        )
    at = pushes.free_start(connection, upload.suite, min(upload.time or now, now))
    return RunRecord(
        f"{at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(6)}",
        upload.suite,
        at,
        "push",
        build=upload.build,
        note=storable(f"Pushed by {by} at {_moment(now)}, as {upload.format}."),
        revision=upload.commit,
        whole_suite=False,
        outcome=Outcome((replace(execution, started_at=at),)),
    ).concluded()


def _receipt(connection: Connection, run_id: str, is_new: bool, remarks: list[str]) -> Receipt:
    run = cast(RunRecord, stored_run(connection, run_id))
    (case,) = run.outcome.executions
    judged = [value for value in case.values if value.judged]
    ids = [case.series_of(value).id or 0 for value in judged]
    found = pages_findings.of_run(Scope(connection, [run.suite], []), run, ids)
    if run.forgotten_at:
        remarks.append(f"The run is forgotten; `nightbench forget {run_id} --undo` brings it back.")
    if not judged:
        remarks.append("No metric of it is judged; declare one under `metrics` in the suite file.")
    if aimless := list(dict.fromkeys(value.metric for value in judged if not value.better)):
        remarks.append(
            f"With no direction, {first_few(aimless)} cannot regress; give --better with the next results."
        )
    return Receipt(
        run_id=run_id,
        stored=is_new,
        status=run.status,
        case=f"{case.case} on {site_name(case.target, case.host)}",
        reason=case.reason,
        results=len(case.values),
        states=pushes.states(connection, run_id),
        findings=[
            f"Finding {each.id} ({each.state}{', new' * each.is_new}): {each.title}"
            + "".join(f". {cause['text']}" for cause in each.causes[:1])
            for each in sorted(found, key=lambda each: (each.kind != "regression", not each.is_new, each.id))
        ],
        remarks=remarks,
    )


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
