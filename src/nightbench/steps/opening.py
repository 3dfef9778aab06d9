"""Registers a DAG's new run, after dealing with what its earlier runs left behind."""

import asyncio
import logging
from collections.abc import Callable

import psycopg2
from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.run import pending
from nightbench.run.executions import read_outcome
from nightbench.run.record import Run
from nightbench.steps.credentials import Credentials
from nightbench.store.runs import awaited, give_up, open_run, unended

log = logging.getLogger(__name__)


def register(
    run: Run, connection: Connection | None, credentials: Credentials, is_active: Callable[[str], bool]
) -> None:
    """`is_active` says whether a DAG run, given by Airflow's id, is still going."""
    pending.mark(run.info)
    for run_id in pending.others(run.info):
        try:
            earlier = Run.by_id(run_id)
        except NightbenchError:  # its folder has been removed
            pending.settle(run.info, run_id)
            continue
        try:
            if not is_active(earlier.info.dag_run_id or ""):
                _finish(earlier, connection, credentials)
        except Exception:  # an old run's trouble must not cost tonight's
            log.exception("The earlier run %s could not be finished.", run_id)
    store_as_running(run, connection, is_active)


def store_as_running(run: Run, connection: Connection | None, is_active: Callable[[str], bool]) -> None:
    """Also fails the runs of its DAG that ended without a verdict."""
    try:
        if connection:
            with connection:
                open_run(connection, run.record(), run.whole_suite)
                left = unended(connection, run.info.dag_id or "")
            for run_id, dag_run_id in left.items():
                if dag_run_id != run.info.dag_run_id and not is_active(dag_run_id):
                    log.warning("The earlier run %s ended without a verdict, so it has failed.", run_id)
                    with connection:
                        give_up(connection, run_id)
    except psycopg2.OperationalError as error:
        log.warning("Going on without the database: %s", error)


def reopen(run: Run, connection: Connection | None) -> None:
    """For a run that is measured again without `prepare`. It reads `running` until it has a verdict again."""
    pending.mark(run.info)
    if connection:
        with connection:
            open_run(connection, run.record(), run.whole_suite)


def _finish(run: Run, connection: Connection | None, credentials: Credentials) -> None:
    from nightbench.report.build import build_report
    from nightbench.steps.aggregate import aggregate
    from nightbench.steps.load import load

    log.info("Finishing the earlier run %s, which never reached the database.", run.info.run_id)
    # The outcome of a run that was cleared may be from before that, and its new work may still be going.
    outcome = read_outcome(run.folder) if run.info.snapshot == 1 else None
    outcome = outcome or asyncio.run(aggregate(run, credentials))
    if connection:
        with connection:
            was_left_unjudged = bool(awaited(connection, run.info.run_id))
        load(run, outcome, connection, final=not was_left_unjudged)
        pending.settle(run.info)
    if connection or not run.folder.exists("summary.md"):
        build_report(run, outcome, connection)
