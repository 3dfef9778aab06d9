"""Puts a run into Postgres. Loading it again replaces the same rows."""

import logging
from dataclasses import replace

from psycopg2.extensions import connection as Connection

from nightbench.errors import ReadError
from nightbench.presentation.wording import counted
from nightbench.run.configurations import read_parts, remove_parts
from nightbench.run.executions import SAMPLES_FILE, Execution, Outcome
from nightbench.run.gates import Gate
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.store import telemetry
from nightbench.store.continuity import continuity
from nightbench.store.gates import save_gate
from nightbench.store.runs import await_judge, save_run
from nightbench.store.telemetry import ExecutionTelemetry
from nightbench.telemetry.buckets import buckets
from nightbench.telemetry.reading import read_case_samples

log = logging.getLogger(__name__)


def load(run: Run, outcome: Outcome, connection: Connection, *, final: bool = True) -> None:
    """Unless it is `final`, the run stays `running` until it is judged.

    Results commit before samples, so that trouble with samples costs no result.
    """
    record = replace(run.record(outcome), configurations=read_parts(run.folder))
    with connection:
        ids = save_run(connection, record, run.whole_suite)
        if not final:
            await_judge(connection, record.run_id)
        remarks = [] if run.info.gate else continuity(connection, record)
    remove_parts(run.folder, record.configurations)
    write_remarks(run.folder, "series", remarks)
    with connection:
        rows = run.folder.map(lambda pair: _bucketed(run, *pair), zip(ids, outcome.executions, strict=True))
        telemetry.replace(connection, run.info.run_id, filter(None, rows))
    results = sum(len(each.values) for each in outcome.executions)
    log.info("Loaded %s with %s.", counted(len(ids), "execution"), counted(results, "result"))
    for remark in remarks:
        log.info("%s", remark)


def load_gate(run: Run, outcome: Outcome, gate: Gate, connection: Connection) -> None:
    load(run, outcome, connection, final=False)
    with connection:
        save_gate(connection, gate)


def _bucketed(run: Run, number: int, each: Execution) -> ExecutionTelemetry | None:
    if not each.telemetry or not each.started_at:
        return None
    end = each.ended_at.timestamp() if each.ended_at else each.telemetry.windows[-1][1]
    try:
        samples = read_case_samples(run.folder.read(f"{each.folder}/{SAMPLES_FILE}"))
    except (FileNotFoundError, ReadError):  # pruned
        return number, each.telemetry, []
    return number, each.telemetry, buckets(samples, each.started_at.timestamp(), end)
