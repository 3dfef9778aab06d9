"""The forms of manual triggers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from airflow.sdk import Param

from nightbench.run.gates import Version
from nightbench.suite.benchmark import MAX_REPEATS
from nightbench.suite.cases import Selection, Suite, assigned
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

    # The form gives null for a field that was emptied, and never "".
    variables = {
        f"{_VARIABLE}{name}": Param(
            default,
            type=["string", "null"],
            title=name,
            section="Variables",
            description="Empty means as in the suite.",
        )
        for name, default in suite.settings.variables.items()
    }
    source = suite.settings.source
    ref = (
        {"ref": _text("Ref", f"A branch, tag or commit of the source. Empty means {source.ref}.")}
        if source
        else {}
    )
    return {
        "targets": choice("Targets", list(suite.settings.targets)),
        "benchmarks": choice("Benchmarks", suite.benchmark_names()),
        "tags": choice("Tags", suite.tags()),
        "cases": _text("Cases", f"A pattern with * and ?, such as {suite.cases[0].benchmark}*"),
        "repeats": _repeats("Empty means as in the suite."),
        **ref,
        "build": _text("Build", "Names this run in the report. Empty means a counter."),
        "note": _text("Note", "Stored with the run."),
        **variables,
    }


def gate_params(suites: list[str]) -> dict[str, Param]:
    def lines(title: str, description: str) -> Param:
        return Param(
            None, type=["null", "array"], items={"type": "string"}, title=title, description=description
        )

    assignments = "NAME=VALUE, one a line."
    return {
        "suite": Param(
            suites[0] if len(suites) == 1 else None, type=["null", "string"], examples=suites, title="Suite"
        ),
        "base": _text("Base", "The branch, tag or commit to compare with. Empty means the suite's."),
        "head": _text("Head", "The one that is judged, such as refs/pull/41/head. Empty means the suite's."),
        "pull": _text("Pull request", "Its web address. It gets a comment and a commit status."),
        "budget": Param("30m", type="string", title="Budget", description="Builds and queues included."),
        "margin": Param(
            "5%", type="string", title="Margin", description="The smallest slowdown that matters."
        ),
        "strict": Param(False, type="boolean", title="Strict", description="Fail if anything is undecided."),
        "secrets": Param(False, type="boolean", title="Secrets", description="Give the cases the suite's."),
        "var": lines("Variables on both sides", assignments),
        "base_var": lines("Variables on base", assignments),
        "head_var": lines("Variables on head", assignments),
        **{
            name: lines(name.title(), "One a line. Empty means all.")
            for name in ("targets", "benchmarks", "tags")
        },
        "cases": _text("Cases", "A pattern with * and ?."),
        "repeats": _repeats("On each side of a pair. Empty means 1."),
        "note": _text("Note", "Stored with the run."),
    }


def versions_from(params: Mapping[str, Any]) -> tuple[dict[str, str], Version, Version]:
    """The variables of both sides, then base and head."""
    base, head = (
        Version(params.get(side) or None, assigned(params.get(f"{side}_var"), f"{side}_var"))
        for side in ("base", "head")
    )
    return assigned(params.get("var"), "var"), base, head


def _text(title: str, description: str) -> Param:
    return Param(None, type=["null", "string"], title=title, description=description)


def _repeats(description: str) -> Param:
    kinds = ["null", "integer"]
    return Param(None, type=kinds, minimum=1, maximum=MAX_REPEATS, title="Repeats", description=description)


def selection_from(params: Mapping[str, Any]) -> Selection:
    return Selection(
        targets=tuple(params.get("targets") or ()),
        benchmarks=tuple(params.get("benchmarks") or ()),
        tags=tuple(params.get("tags") or ()),
        cases=params.get("cases") or "",
        repeats=params.get("repeats"),
        ref=params.get("ref") or None,
        variables={
            name.removeprefix(_VARIABLE): str(value)
            for name, value in params.items()
            if name.startswith(_VARIABLE) and value is not None
        },
    )
