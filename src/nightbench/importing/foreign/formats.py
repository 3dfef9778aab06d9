"""The other tools whose history `import` reads. To add one, write a module like `Format` and list it below."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from nightbench.errors import ReadError
from nightbench.importing.columns import Options
from nightbench.importing.foreign import asv, github_action, reframe
from nightbench.importing.foreign.notes import Notes
from nightbench.importing.foreign.series import in_series
from nightbench.importing.mapped import Found
from nightbench.importing.sources import Source
from nightbench.run.record import RunRecord


class Format(Protocol):
    NAME: str
    FLAGS: tuple[str, ...]
    """Those that it takes, of the flags that describe a table."""

    def recognises(self, source: Source, options: Options) -> bool: ...

    def files_in(self, folder: Path) -> list[Path]:
        """Empty when the folder is not this tool's."""

    def read(self, sources: Sequence[Source], options: Options, notes: Notes) -> list[RunRecord]:
        """With the tool's own names and units.

        A run's `run_id` is its ISO date and then any text that tells it from the others, in every later import
        too. Its `suite` is the name to use when the user gives none. An execution's `case` is unused, and its
        `folder` names its file, if two files may measure different things under one name.
        """


FORMATS: tuple[Format, ...] = (github_action, asv, reframe)
_SETTABLE = ("target", "host", "benchmark", "unit", "better")


class Claim(NamedTuple):
    """Files of one format. They are read together, since a run may be spread over many."""

    format: Format
    sources: list[Source]


def claim_file(source: Source, options: Options) -> Claim | None:
    return next((Claim(each, [source]) for each in FORMATS if each.recognises(source, options)), None)


def claim_folder(folder: Path) -> Claim | None:
    found = (Claim(each, list(map(Source, each.files_in(folder)))) for each in FORMATS)
    return next((claim for claim in found if claim.sources), None)


def read_claims(claims: Sequence[Claim], options: Options) -> list[Found]:
    sources: dict[Format, dict[Path, Source]] = {}
    for claim in claims:
        sources.setdefault(claim.format, {}).update({each.path.resolve(): each for each in claim.sources})
    return [_read(form, list(files.values()), options) for form, files in sources.items()]


def _read(form: Format, sources: list[Source], options: Options) -> Found:
    _check_flags(form, options)
    notes = Notes()
    suites: dict[str, list[RunRecord]] = {}
    for run in sorted(form.read(sources, options, notes), key=lambda run: run.started_at):
        suites.setdefault(options.fit.name or run.suite, []).append(run)
    if not any(each.values for runs in suites.values() for run in runs for each in run.outcome.executions):
        others = f" and {len(sources) - 1:,} more" if len(sources) > 1 else ""
        said = f"{sources[0].path}{others}: read as {form.NAME}, but no result has a value; is it the right path?"
        raise ReadError(" ".join([said, *notes.sentences()]))
    made = [_named(run, suite) for suite, runs in suites.items() for run in in_series(runs, options, notes)]
    hint = "" if options.fit.name else "; --suite names another"
    return Found(
        made, [f"Read as {form.NAME}, into the suite {', '.join(suites)}{hint}.", *notes.sentences()]
    )


def _check_flags(form: Format, options: Options) -> None:
    given = {
        **{f"--map {name}": True for name in options.fields},
        **{f"--set {name}": "." not in name and name not in _SETTABLE for name in options.constants},
        "--param": options.params,
        "--label": options.labels,
        "--ignore": options.ignored,
        "--separator": options.separator,
        "--decimal": options.decimal,
        "--date-order": options.date_order,
        "--run-per day": options.run_per == "day",
    }
    if refused := [flag for flag, value in given.items() if value and flag not in form.FLAGS]:
        raise ReadError(
            f"this is {form.NAME}, whose layout is known; leave out {', '.join(refused)}. "
            f"--set takes {', '.join(_SETTABLE)}, param.KEY, label.NAME, unit.METRIC and better.METRIC"
        )


def _named(run: RunRecord, suite: str) -> RunRecord:
    digest = hashlib.sha256(f"{suite} {run.run_id}".encode()).hexdigest()[:12]
    return replace(
        run,
        run_id=f"{run.run_id[:10].replace('-', '')}-import-{digest}",
        suite=suite,
        build=f"{run.started_at:%Y-%m-%d %H:%M}",
    ).concluded()
