"""ReFrame's perflogs. They name no session, so a run is a day's first job of each test, then its second."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from glob import escape
from pathlib import Path

from nightbench.agent.reasons import Reason
from nightbench.errors import ReadError
from nightbench.importing.columns import FIELDS, Options
from nightbench.importing.foreign.cases import described, with_environment
from nightbench.importing.foreign.notes import Notes
from nightbench.importing.foreign.perflog import NAMES, TIMES, Row, Variable, is_perflog, rows_of
from nightbench.importing.sources import Source, naming
from nightbench.run.executions import Execution, Outcome, Value, labels_text
from nightbench.run.record import RunRecord
from nightbench.suite.values import suggestion
from nightbench.tabular.dates import read_dates
from nightbench.tabular.numbers import is_missing, number
from nightbench.tabular.text import quote
from nightbench.tabular.units import Better

NAME = "ReFrame's perflogs"
FLAGS: tuple[str, ...] = ("--param", "--label", "--map revision", "--date-order")

_PLACE = re.compile(r" (?:@|on )([\w.-]+):([\w.-]+)(?:(?:\+| using )(\S+))?$")
# The hash of its name, and the scope of a fixture.
_SUFFIXES = re.compile(r"(?: ~\S+)?(?: /[0-9a-f]{8})?$")
_PASSED, _SKIPPED = ("", "pass", "xpass", "success"), ("skip", "fail_deps")
# Other words for nothing, such as `none`, may be names.
_UNSET = ("", "null", "None")
# Before version 3, each line of a job has the time at which it was written.
_ONE_JOB = timedelta(minutes=1)


@dataclass
class _Job:
    case: Execution
    at: datetime
    cells: dict[str, str]
    variables: dict[str, Variable]
    labels: str


def recognises(source: Source, options: Options) -> bool:
    """With --map, a perflog that has a header is read as any other table."""
    return is_perflog(source.text(), old_only=bool(options.fields.keys() - {"revision"}))


def files_in(folder: Path) -> list[Path]:
    """Beside `perflogs`, ReFrame keeps the tests' own logs."""
    folder = folder / "perflogs" if (folder / "perflogs").is_dir() else folder
    logs = sorted(path for path in folder.rglob("[!.]*.log*") if path.is_file())
    return logs if any(is_perflog(_text(Source(path))) for path in logs) else []


def read(sources: Sequence[Source], options: Options, notes: Notes) -> list[RunRecord]:
    jobs: dict[tuple[object, ...], _Job] = {}
    columns: dict[str, None] = {}
    for source in _with_rotated(sources, notes):
        if not is_perflog(text := _text(source)):
            notes.add("Files that are empty or no perflog are left out", str(source.path))
            continue
        with naming(source.path):
            rows = list(rows_of(text, str(source.path), notes))
            columns.update(dict.fromkeys(name for row in rows for name in row.cells))
            for job in _jobs(rows, source.path, options, notes):
                key = (described(job.case), job.at, job.cells.get("jobid"), *job.variables.values())
                if jobs.setdefault(key, job) is not job:
                    notes.add("A job that is logged twice counts once", str(source.path))
    for name in (*options.params.values(), *options.labels.values(), *options.fields.values()):
        if name not in columns:
            raise ReadError(f'no perflog has a column "{name}"; {suggestion(name, columns)}')
    _remark_on_sizes(list(jobs.values()), notes)
    return _runs(sorted(jobs.values(), key=lambda job: job.at), options, notes)


def _remark_on_sizes(jobs: list[_Job], notes: Notes) -> None:
    """The number of tasks or GPUs can be set on ReFrame's command line, and is then no part of the test's name."""
    first: dict[tuple[str, str, str], str] = {}
    for job in jobs:
        case = described(job.case)
        for name, text in job.cells.items():
            if (
                name.startswith("num_")
                and text.isdigit()
                and first.setdefault((case, job.labels, name), text) != text
            ):
                notes.add(
                    "Jobs of different sizes share a series; --param COLUMN keeps them apart",
                    f"{name} of {job.case.benchmark}",
                )


def _text(source: Source) -> str:
    with naming(source.path):
        return source.text()


def _with_rotated(sources: Sequence[Source], notes: Notes) -> Iterator[Source]:
    """ReFrame renames a log whose header changes. Without its earlier rows, a day's jobs would be miscounted."""
    given = {source.path.resolve() for source in sources}
    for source in sources:
        log = re.sub(r"(?:\.h\d+)?(?:\.gz)?$", "", source.path.name)
        for path in sorted(source.path.parent.glob(f"{escape(log)}*")) if log.endswith(".log") else ():
            if (
                re.fullmatch(r"(?:\.h\d+)?(?:\.gz)?", path.name.removeprefix(log))
                and path.resolve() not in given
            ):
                given.add(path.resolve())
                notes.add("The other parts of a rotated perflog are read too", str(path))
                yield Source(path)
        yield source


def _jobs(rows: list[Row], path: Path, options: Options, notes: Notes) -> list[_Job]:
    """Joins the rows of a job that has one for each variable."""
    texts = [_first(row.cells, TIMES) for row in rows]
    moments = read_dates(
        texts, lambda at: f"line {rows[at].line}: {quote(texts[at], 60)}", options.zone, options.date_order
    )
    jobs: list[_Job] = []
    latest: dict[tuple[str, str], _Job] = {}
    for row, at in zip(rows, moments, strict=True):
        if at is None:
            notes.add("Rows that do not say when their job ended are left out", f"{path}:{row.line}")
            continue
        case, variables = _case(row, path, options, notes), _variables(row)
        job = latest.get(key := (described(case), row.cells.get("jobid", "")))
        if job and abs(at - job.at) < _ONE_JOB and variables and not variables.keys() & job.variables:
            job.variables |= variables
            continue
        labels = {
            name: text for name, column in options.labels.items() if (text := _first(row.cells, [column]))
        }
        latest[key] = _Job(case, at, row.cells, variables, labels_text(labels))
        jobs.append(latest[key])
    return jobs


def _variables(row: Row) -> dict[str, Variable]:
    for each in row.variables:
        if number(each.value) is None and not is_missing(each.value):
            raise ReadError(
                f"line {row.line}: {each.name} is {quote(each.value, 60)}, which is not a number; "
                "correct it, or write None"
            )
    return {each.name: each for each in row.variables if not is_missing(each.name)}


def _first(cells: dict[str, str], names: Sequence[str]) -> str:
    return next((cells[name] for name in names if cells.get(name, "") not in _UNSET), "")


def _case(row: Row, path: Path, options: Options, notes: Notes) -> Execution:
    """From `Stream %size=8 /1a2b3c4d @daint:gpu+gnu` or `Stream on daint:gpu using gnu`, and from columns."""
    cells, place = row.cells, _PLACE.search(row.cells.get("info", ""))
    said = place.groups("") if place else ("", "", "")
    system, partition, environment = (
        _first(cells, [column]) or text
        for column, text in zip(("system", "partition", "environ"), said, strict=True)
    )
    if not system and not partition:
        system, partition = ("", "", *path.resolve().parent.parts)[-2:]
        notes.add("These name no system or partition, so their two folders are taken for them", str(path))
    name, *pairs = re.split(r" %(?=[\w.]+=)", _SUFFIXES.sub("", _PLACE.sub("", _first(cells, NAMES)), 1))
    if not name:
        raise ReadError(f"line {row.line} names no test; fill in its name, or remove it")
    params = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
    params |= {key: text for key, column in options.params.items() if (text := _first(cells, [column]))}
    commits = list(options.fields.values()) or FIELDS["revision"].split()
    node = _first(cells, ["job_nodelist"])
    return Execution(
        "-".join(filter(None, (system, partition))),
        "",
        name,
        "",
        "passed",
        params=with_environment(params, environment),
        revision=_first(cells, commits) or None,
        node=node if node and "," not in node else None,
    )


def _runs(jobs: list[_Job], options: Options, notes: Notes) -> list[RunRecord]:
    """A job's run depends on its own test alone, so importing one file and later all gives the same runs."""
    counts: Counter[tuple[str, str]] = Counter()
    runs: dict[tuple[str, int], list[_Job]] = {}
    for job in jobs:
        if case := _concluded(job, notes):
            day = f"{job.at.astimezone(options.zone):%Y-%m-%d}"
            counts[key := (day, described(case))] += 1
            runs.setdefault((day, counts[key]), []).append(replace(job, case=case))
    return [
        RunRecord(
            f"{day} reframe {nth}",
            "reframe",
            own[0].at,
            whole_suite=nth == 1,
            outcome=Outcome(tuple(job.case for job in own)),
        )
        for (day, nth), own in runs.items()
    ]


def _concluded(job: _Job, notes: Notes) -> Execution | None:
    """A result outside its reference enters the trend, as one outside a limit does."""
    name, result = job.case.benchmark, _first(job.cells, ["result"]).lower()
    measured = [(each, n) for each in job.variables.values() if (n := number(each.value)) is not None]
    details = {"job_id": job_id} if (job_id := _first(job.cells, ["jobid"])) else {}
    case = replace(job.case, started_at=job.at, details=details)
    why = " ".join(filter(None, (f'ReFrame says "{result}".', _first(job.cells, ["fail_reason"]))))
    if result in _SKIPPED:
        return case.with_status("skipped", Reason.IMPORTED, why)
    is_measured = measured and _first(job.cells, ["fail_phase"]) in ("", "performance", "cleanup")
    if result not in _PASSED and not (is_measured and result in ("fail", "xfail", "failure")):
        notes.add("Jobs that failed before their performance was checked are broken cases", name)
        return case.with_status("broken", Reason.IMPORTED, why)
    if len(measured) < len(job.variables) or not measured:
        notes.add("Variables and jobs with no value are left out", name)
    if not measured:
        return None
    values = tuple(
        Value(1, each.name, job.labels, value, None if each.unit in _UNSET else each.unit, _better(each))
        for each, value in measured
    )
    case, outside = replace(case, values=values, trended=True), [_outside(*pair) for pair in measured]
    # The old layout has no result, so the references say what ReFrame decided.
    if result not in _PASSED or (not result and any(outside)):
        return case.with_status("failed", Reason.IMPORTED, "; ".join(filter(None, outside)) or why)
    return case


def _better(variable: Variable) -> Better:
    """A bound on one side only is on the bad side."""
    has_lower, has_upper = (number(text) is not None for text in (variable.lower, variable.upper))
    return None if has_lower == has_upper else "higher" if has_lower else "lower"


def _outside(variable: Variable, value: float) -> str | None:
    """Thresholds are fractions of the reference."""
    ref, lower, upper = number(variable.ref), number(variable.lower), number(variable.upper)
    for fraction, side, word in ((lower, -1, "below"), (upper, 1, "above")):
        if ref is not None and fraction is not None:
            bound = ref * (1 + (fraction if ref >= 0 else -fraction))
            if (value - bound) * side > 0:
                return f"{variable.name} is {value:g}, {word} the {bound:g} that ReFrame's reference allows"
    return None
