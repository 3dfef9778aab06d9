"""What has changed in a suite and its files since a run's snapshot."""

import logging
from collections.abc import Mapping
from pathlib import Path

from nightbench.errors import SuiteError
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.run.rounds import read_rounds
from nightbench.steps.bundle import pack_files
from nightbench.steps.planning import cases_on
from nightbench.suite.cases import Case, Suite, select
from nightbench.suite.loader import load_suite
from nightbench.suite.matrix import MatrixKeys
from nightbench.suite.values import first_few

log = logging.getLogger(__name__)

# For why the run has not taken the present suite.
KEPT_TOPIC = "clearing-3-kept"
# Keys that change neither what one case measures nor how it is judged.
_BESIDE_THE_CASE = {
    *MatrixKeys.model_fields,
    "description",
    "tags",
    "targets",
    "timeout",
    "quarantine",
    "profile",
}


def edits(run: Run, whole: Suite, digests: Mapping[tuple[str, ...], str]) -> list[str]:
    """Names what differs from the run's snapshot."""
    then = run.whole_suite
    names = ["the suite file"] * (whole.text != then.text)
    names += [name for name, text in whole.inputs.items() if then.inputs.get(name, text) != text]
    return names + [
        " or ".join(files) for files, digest in digests.items() if run.manifest.get(files, digest) != digest
    ]


def warn_of_edits(run: Run) -> None:
    """For a task that was cleared, and measures from the snapshot whatever the files now say."""
    file = Path(run.info.origin)
    try:
        whole = load_suite(file, run.info.selection.variables)
        changed = edits(run, whole, pack_files(select(whole, run.info.selection), file.resolve().parent)[1])
        since = changed and f"this has changed since: {first_few(changed)}"
    except SuiteError as error:
        since = f"the suite cannot be used as it is now: {error}"
    remark = (
        f"Clearing submit keeps the run's snapshot of the suite and its files, although {since}. "
        "To measure with the present ones, clear the whole run."
    )
    if since:
        log.warning("%s", remark)
    write_remarks(run.folder, KEPT_TOPIC, [remark] if since else [])


def changed_since_measured(run: Run, target: str) -> set[tuple[str, str]]:
    """The hosts and cases that were last measured under an earlier snapshot, which defined them otherwise."""
    if run.info.snapshot == 1:
        return set()
    measured = {
        (step.host, step.planned_case): round_.snapshot
        for round_ in read_rounds(run.folder, target)
        for site in round_.measuring()
        for step in site.plan(run.folder).steps
        if step.purpose == "measure"
    }
    defined: dict[tuple[int, str], list[object]] = {}
    for then in run.snapshots():
        for case in (case for case in cases_on(then, target).values() if not case.picks_among_cases):
            key = (then.info.snapshot, case.answer or case.id)
            defined.setdefault(key, []).append((case.id, _definition(then, case)))
    return {
        (host, case)
        for (host, case), number in measured.items()
        if defined[number, case] != defined.get((run.info.snapshot, case))
    }


def _definition(run: Run, case: Case) -> object:
    settings = run.suite.settings
    return (
        {key: value for key, value in case.spec if key not in _BESIDE_THE_CASE},
        run.files_digest(case.spec.files),
        (case.container, case.service_container),
        case.target_spec.placement(case.spec, {**settings.variables, **case.params}),
        (settings.variables, settings.env, settings.setup, settings.source and settings.source.build),
    )
