"""The options with which commands choose part of a suite."""

from pathlib import Path
from typing import Annotated

import typer

from nightbench import locations
from nightbench.suite.cases import Selection, assigned
from nightbench.suite.loader import load_suite

SuiteArgument = Annotated[
    str, typer.Argument(metavar="SUITE", help="A suite file, or the name of one in include/suites/.")
]
Targets = Annotated[list[str] | None, typer.Option("--target", help="Only this target. May be repeated.")]
Benchmarks = Annotated[
    list[str] | None, typer.Option("--benchmark", help="Only this benchmark. May be repeated.")
]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", help="Only benchmarks with this tag. May be repeated.")
]
Cases = Annotated[
    str, typer.Option(help="Only cases whose id matches this pattern, with * and ?.", show_default=False)
]
Repeats = Annotated[int | None, typer.Option(help="This many repeats of every case.")]
Variables = Annotated[
    list[str] | None,
    typer.Option("--var", metavar="NAME=VALUE", help="Override a variable. May be repeated."),
]


def selection_of(
    targets: Targets, benchmarks: Benchmarks, tags: Tags, cases: str, repeats: Repeats, variables: Variables
) -> Selection:
    overrides = assigned(variables, "--var")
    return Selection(
        tuple(targets or ()), tuple(benchmarks or ()), tuple(tags or ()), cases, repeats, overrides
    )


def suite_file(given: str) -> Path:
    if Path(given).is_file() or "/" in given or given.endswith((".yaml", ".yml")):
        return Path(given)
    folders = (Path("include/suites"), locations.shipped() / "include/suites")
    candidates = (folder / f"{given}{suffix}" for folder in folders for suffix in (".yaml", ".yml"))
    return next(filter(Path.is_file, candidates), Path(given))


def suite_name(given: str) -> str:
    """For an option that takes a suite's name, or its file."""
    return load_suite(suite_file(given)).name if given.endswith((".yaml", ".yml")) else given
