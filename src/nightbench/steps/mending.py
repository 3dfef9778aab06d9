"""Gives a run that was cleared as a whole a further snapshot, of the suite and its files as they are now."""

import itertools
import logging
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError, SuiteError
from nightbench.presentation.wording import commit_name, counted
from nightbench.run.failures import write_failures
from nightbench.run.record import FORMAT, RUN_FILE, Run
from nightbench.run.remarks import write_remarks
from nightbench.steps.bundle import pack_files
from nightbench.steps.credentials import Credentials
from nightbench.steps.edits import KEPT_TOPIC, edits
from nightbench.steps.prepare import Request, revision_of, run_ids, write_snapshot
from nightbench.steps.secrets import resolve_secrets
from nightbench.store import attempts
from nightbench.suite.cases import Suite, select
from nightbench.suite.loader import load_suite
from nightbench.suite.values import first_few

log = logging.getLogger(__name__)

_TOPIC = "clearing-1-snapshot"
# Only suites that start in the same second and collide in a hash take a later id.
_IDS_TRIED = 4


async def mend(run: Run, file: Path, occasion: str, credentials: Credentials) -> Run:
    """On a new `occasion`, stops what still runs and takes the snapshot. A suite that will not do changes no result."""
    if occasion == run.info.occasion:
        return run
    # These bring numpy and pandas, which a night's `prepare` does without.
    from nightbench.steps.aggregate import present_outcome
    from nightbench.steps.collect import collect_all

    try:
        whole, suite = _present_suite(run, file)
        await resolve_secrets(suite, credentials)
        bundle, digests = pack_files(suite, file.resolve().parent)
    except NightbenchError as error:
        write_remarks(run.folder, KEPT_TOPIC, [f"The run was cleared, but not measured again: {error}"])
        raise
    await collect_all(run, credentials)
    before, changed = present_outcome(run), edits(run, whole, digests)
    number, origin = run.info.snapshot + 1, str(file.absolute())
    info = replace(run.info, format=FORMAT, snapshot=number, occasion=occasion, origin=origin)
    mended = Run(run.folder, info)
    write_failures(mended, before)
    write_snapshot(mended, whole, bundle, digests)
    left = sum(each.status != "passed" for each in before.standing())
    remarks = [_described(left, changed), *_moved_ref(run, whole, file)]
    write_remarks(run.folder, _TOPIC, remarks)
    write_remarks(run.folder, KEPT_TOPIC, [])
    # Last, since this is what puts the snapshot in force.
    run.folder.write(RUN_FILE, info.to_json())
    for remark in remarks:
        log.info("%s", remark)
    return mended


def _described(unpassed: int, changed: list[str]) -> str:
    cases = f"{counted(unpassed, 'case')} had not" if unpassed else "every case had"
    took = (
        f"It took what had changed: {first_few(changed)}"
        if changed
        else "The suite and its files were unchanged"
    )
    return f"The run was cleared on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC, when {cases} passed. {took}."


def _present_suite(run: Run, file: Path) -> tuple[Suite, Suite]:
    """Whole, and with the run's cases. Its variables and its choice of cases stay as they were asked for."""
    info, whole = run.info, load_suite(file)
    if whole.name != info.suite:
        raise SuiteError(f'{file}: the suite "{info.suite}" is now named "{whole.name}"; start a new run')
    if bool(whole.settings.source) != bool(info.revision):
        raise SuiteError(
            f"{file}: the suite has {'lost its' if info.revision else 'gained a'} source, and all cases of a run "
            "measure the same commit; start a new run"
        )
    try:
        whole = load_suite(file, info.selection.variables) if info.selection.variables else whole
        return whole, select(whole, info.selection)
    except SuiteError as error:
        raise SuiteError(
            f"this run's variables and choice of cases no longer fit the suite, so start a new run: {error}"
        ) from None


def _moved_ref(run: Run, whole: Suite, file: Path) -> list[str]:
    """The run keeps its commit, since its point in the trends and its findings name only one."""
    info, source = run.info, whole.settings.source
    if not source:
        return []
    ref, own = info.selection.ref or source.ref, commit_name(info.revision, None)
    try:
        now = revision_of(whole, file, ref)
    except NightbenchError as error:
        return [f"All attempts measure the run's commit {own}. Where {ref} is now is not known: {error}"]
    if now == info.revision:
        return []
    return [
        f"All attempts measure the run's commit {own}, although {ref} has moved to {commit_name(now, None)}. "
        "To measure that, start a new run."
    ]


def keep_findings(run: Run, connection: Connection | None) -> None:
    """Judging it again takes its findings back. Those that it raises once more should be the same ones."""
    if connection and run.info.snapshot > 1:
        with connection:
            attempts.keep_findings(connection, run.info.run_id)


def refuse_without_folder(request: Request, connection: Connection | None) -> None:
    """A cleared run whose folder is gone would begin again under its id, and replace its stored results."""
    if connection:
        ids = list(itertools.islice(run_ids(request.owner, request.at), _IDS_TRIED))
        with connection:
            stored = attempts.stored_run(connection, ids, request.dag_id, request.dag_run_id)
        if stored:
            raise NightbenchError(
                f"the folder of the run {stored} was pruned or removed, so it cannot be measured again; its results "
                "stay in the database. Start a new run"
            )
