"""`nightbench export`: writes stored runs as CSV or JSON that `import` takes back whole."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from nightbench.cli.days import Since, Until, span_of
from nightbench.cli.selection import Benchmarks, Cases, Targets, suite_name
from nightbench.errors import NightbenchError


def command(
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")] = None,
    form: Annotated[
        Literal["csv", "json"] | None, typer.Option("--format", help="Default: by --out's ending, else csv.")
    ] = None,
    suites: Annotated[
        list[str] | None, typer.Option("--suite", help="Only this suite. May be repeated.")
    ] = None,
    runs: Annotated[list[str] | None, typer.Option("--run", help="Only this run. May be repeated.")] = None,
    targets: Targets = None,
    benchmarks: Benchmarks = None,
    cases: Cases = "",
    since: Since = None,
    until: Until = None,
) -> None:
    """Write stored runs as CSV or JSON, which `nightbench import` takes back whole."""
    from nightbench.actions.importing import export_runs
    from nightbench.cli.database import database
    from nightbench.store.exporting import Filter

    wanted = Filter(
        tuple(map(suite_name, suites or ())),
        tuple(runs or ()),
        *span_of(since, until),
        tuple(targets or ()),
        tuple(benchmarks or ()),
        cases,
    )
    form = form or ("json" if out and out.suffix.lower() == ".json" else "csv")
    with database() as connection:
        export_runs(connection, wanted, form, lambda: _output(out))


@contextlib.contextmanager
def _output(path: Path | None) -> Iterator[TextIO]:
    """A file appears only when it is whole."""
    if path is None:
        yield sys.stdout
        return
    # A device, pipe or link is written to, never replaced.
    in_place = path.is_symlink() or (path.exists() and not path.is_file())
    draft = path if in_place else path.with_name(f"{path.name}.part")
    try:
        with open(draft, "w", encoding="utf-8", newline="") as file:
            yield file
        if not in_place:
            draft.replace(path)
    except OSError as error:
        raise NightbenchError(f"cannot write {path}: {error.strerror}; choose another --out") from None
    finally:
        if not in_place:
            with contextlib.suppress(OSError):
                draft.unlink()
