"""Judges a loaded run. Judging it again replaces what it concluded, and leaves later runs' findings alone."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from psycopg2.extensions import connection as Connection
from pydantic import TypeAdapter

from nightbench.run.executions import Outcome
from nightbench.run.findings import Finding, write_findings
from nightbench.run.follow_up import FollowUp, with_regressions, write_follow_up
from nightbench.run.record import Run, RunRecord
from nightbench.run.remarks import write_remarks
from nightbench.steps.judging.conclusion import Conclusion
from nightbench.steps.judging.explaining import disturbed_executions, execution_differences
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.steps.judging.series import judge_series, learn_noise
from nightbench.store import verdicts
from nightbench.store.circumstances import replace_differences
from nightbench.store.runs import lock_suite
from nightbench.store.verdicts import Verdict
from nightbench.verdict.noise import SuiteNoise

log = logging.getLogger(__name__)

_NOISE_FILE = "verdicts/noise.json"
_NOISE = TypeAdapter(SuiteNoise)


@dataclass(frozen=True)
class JudgingSettings:
    """What a suite file says about judging. The defaults serve an imported run, which may have no such file."""

    bisect: bool = False


@dataclass(frozen=True)
class Judged:
    outcome: Outcome
    """With the cases that have regressed failed."""
    verdicts: Mapping[int, Verdict]
    """By series."""
    findings: list[Finding]
    follow_up: FollowUp
    noise: SuiteNoise | None


def judge_record(
    connection: Connection,
    record: RunRecord,
    settings: JudgingSettings,
    *,
    only_remeasured: bool = False,
    noise: SuiteNoise | None = None,
) -> Judged | None:
    """Stores verdicts and findings, and fails the cases that have regressed. None if the run is not stored.

    `noise` is what an earlier call learnt for this run.
    """
    with connection:
        lock_suite(connection, record.suite)
        standing = verdicts.standing(connection, record.run_id)
        if not standing.loaded:
            return None
        judged = JudgedRun(record, connection)
        noise = None if record.params.get("variables") else noise or learn_noise(judged)
        stored = _store_verdicts(judged, noise, only_remeasured)
        conclusion = Conclusion(judged, stored, record.baseline and not standing.superseded, settings.bisect)
        follow_up = conclusion.follow_up()
        outcome = with_regressions(record.outcome, follow_up)
        reasons = {place: reason for place, _, reason in follow_up.regressions}
        failed = {one.execution_id: reasons[one.place] for one in judged.series if one.place in reasons}
        verdicts.fail_cases(connection, record.run_id, failed, outcome.passed())
    return Judged(outcome, stored, conclusion.findings, follow_up, noise)


def _store_verdicts(judged: JudgedRun, noise: SuiteNoise | None, only_remeasured: bool) -> dict[int, Verdict]:
    connection, run = judged.connection, judged.record
    series = [one for one in judged.series if not only_remeasured or judged.later(one, "confirm")]
    made = judge_series(judged, series, disturbed_executions(judged, series), noise)
    verdicts.replace_verdicts(connection, run, made, [one.id for one in series] if only_remeasured else None)
    stored = verdicts.verdicts_of(connection, run.run_id)
    executions = {one.execution_id for one in series} if only_remeasured else None
    replace_differences(connection, run.run_id, execution_differences(judged, series, stored), executions)
    return stored


def judge(
    run: Run, outcome: Outcome, connection: Connection, *, only_remeasured: bool = False
) -> FollowUp | None:
    """The step: judges a run that nightbench measured, and writes the result into its folder."""
    record, settings = run.record(outcome), JudgingSettings(run.whole_suite.settings.bisect.automatic)
    learnt = run.folder.read_json(_NOISE_FILE) if only_remeasured else None
    noise = _NOISE.validate_python(learnt) if learnt else None
    judged = judge_record(connection, record, settings, only_remeasured=only_remeasured, noise=noise)
    if judged is None:
        return None
    if judged.noise:
        run.folder.write(_NOISE_FILE, _NOISE.dump_json(judged.noise))
    write_follow_up(run.folder, judged.follow_up)
    write_findings(run.folder, judged.findings)
    write_remarks(run.folder, "verdicts", [])
    pairs = zip(record.outcome.executions, judged.outcome.executions, strict=True)
    if changed := [new for old, new in pairs if old != new]:
        from nightbench.run.tables import write_outcome  # pandas, which a quiet night can do without

        write_outcome(run, judged.outcome, changed)
    states = Counter(verdict.state for verdict in judged.verdicts.values())
    counted = ", ".join(f"{count} {state}" for state, count in states.items())
    log.info("Judged %d series: %s.", len(judged.verdicts), counted or "none")
    for finding in judged.findings[:20]:
        log.info("%s", ". ".join([finding.title, *finding.causes[:1]]))
    return judged.follow_up
