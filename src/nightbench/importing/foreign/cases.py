"""Gives another tool's cases the names that --set and the suite ask for."""

import re
from collections.abc import Mapping

from nightbench.errors import ReadError
from nightbench.importing.columns import Options
from nightbench.importing.fitting import FittedCase
from nightbench.importing.foreign.notes import Notes
from nightbench.run.executions import Execution
from nightbench.suite.identity import case_id, site_name

_ENVIRONMENT = "environment"


def with_environment(params: Mapping[str, str], environment: str) -> dict[str, str]:
    """A tool runs each benchmark in several environments, whose results must stay apart."""
    own = {f"{key}_" if key == _ENVIRONMENT else key: value for key, value in params.items()}
    return own | {_ENVIRONMENT: environment} if environment else own


def suite_name(project: str, default: str) -> str:
    return re.sub(r"[^\w.-]+|\.\.+", "-", project, flags=re.ASCII).strip(".-")[:100] or default


def described(given: Execution) -> str:
    """In the tool's own names."""
    site, file = given.target and f" on {given.target}", given.folder and f" in {given.folder}"
    return f"{case_id(given.benchmark, given.params)}{site}{file or ''}"


class Places:
    def __init__(self, options: Options, notes: Notes) -> None:
        self._options, self._notes = options, notes
        self._known: dict[tuple[object, ...], FittedCase] = {}
        self._first: dict[tuple[str, ...], Execution] = {}

    def of(self, given: Execution) -> FittedCase:
        key = (given.target, given.benchmark, given.folder, frozenset(given.params.items()))
        if key not in self._known:
            try:
                place = self._known[key] = self._fitted(given)
            except ValueError as error:
                raise ReadError(f"{described(given)}: {error}") from None
            if (first := self._first.setdefault(place[:4], given)) is not given:
                self._notes.add(
                    "These share their series; if they differ, import each alone, with its own --set target=NAME",
                    f"{described(first)} and {described(given)}, on {site_name(place.target, place.host)}",
                )
        return self._known[key]

    def _fitted(self, given: Execution) -> FittedCase:
        fit, constants = self._options.fit, self._options.constants
        target, benchmark = constants.get("target", given.target), constants.get("benchmark", given.benchmark)
        names = (target, constants.get("host", ""), benchmark)
        params = {**self._options.constants_of("param"), **given.params}
        if fit.suite and _ENVIRONMENT in params:
            # A suite that has no such matrix key runs in one environment, which needs no name.
            try:
                place = fit.place(*names, {k: v for k, v in params.items() if k != _ENVIRONMENT}, "")
                if place.spec and _ENVIRONMENT not in place.params:
                    return place
            except ValueError:
                if _ENVIRONMENT not in fit.params:
                    raise
        return fit.place(*names, params, "")
