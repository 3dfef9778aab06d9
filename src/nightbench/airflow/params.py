"""The form of a manual trigger."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from airflow.sdk import Param

from nightbench.suite.benchmark import MAX_REPEATS
from nightbench.suite.cases import Selection, Suite
from nightbench.suite.loader import load_suite

_VARIABLE = "var_"


def suite_params(suite: str | Path) -> dict[str, Param]:
    """For `DAG(params=...)`, to give a DAG of your own the form that a suite's DAG has."""
    return params_of(load_suite(suite))


def params_of(suite: Suite) -> dict[str, Param]:
    def choice(title: str, names: list[str]) -> Param:
        items = {"type": "string", **({"enum": names} if names else {})}
        return Param(
            None,
            type=["null", "array"],
            items=items,
            examples=names,
            title=title,
            description="Empty means all.",
        )

    def text(title: str, description: str) -> Param:
        return Param(None, type=["null", "string"], title=title, description=description)

    # The form gives null for a field that was emptied.
    variables = {
        f"{_VARIABLE}{name}": Param(default, type=["string", "null"], title=name, section="Variables")
        for name, default in suite.settings.variables.items()
    }
    source = suite.settings.source
    ref = (
        {"ref": text("Ref", f"A branch, tag or commit of the source. Empty means {source.ref}.")}
        if source
        else {}
    )
    return {
        "targets": choice("Targets", list(suite.settings.targets)),
        "benchmarks": choice("Benchmarks", suite.benchmark_names()),
        "tags": choice("Tags", suite.tags()),
        "cases": text("Cases", f"A pattern with * and ?, such as {suite.cases[0].benchmark}*"),
        "repeats": Param(
            None,
            type=["null", "integer"],
            minimum=1,
            maximum=MAX_REPEATS,
            title="Repeats",
            description="Empty means as in the suite.",
        ),
        **ref,
        "build": text("Build", "Names this run in the report. Empty means a counter."),
        "note": text("Note", "Stored with the run."),
        **variables,
    }


def selection_from(params: Mapping[str, Any]) -> Selection:
    return Selection(
        targets=tuple(params.get("targets") or ()),
        benchmarks=tuple(params.get("benchmarks") or ()),
        tags=tuple(params.get("tags") or ()),
        cases=params.get("cases") or "",
        repeats=params.get("repeats"),
        ref=params.get("ref") or None,
        variables={
            name.removeprefix(_VARIABLE): "" if value is None else str(value)
            for name, value in params.items()
            if name.startswith(_VARIABLE)
        },
    )
