"""The two sides of a comparison: those that its address names, and those that its form offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nightbench.errors import NightbenchError
from nightbench.presentation.wording import commit_name, line
from nightbench.run.record import RunRecord
from nightbench.store import pages_compare
from nightbench.store.pages_runs import Scope
from nightbench.verdict.cause import short
from nightbench.verdict.sides import SHORTEST_HASH

Options = Mapping[str, str]
"""Labels, by the values that the address takes."""


class Pair(NamedTuple):
    base: str
    candidate: str

    def swapped(self) -> "Pair":
        return Pair(self.candidate, self.base)

    def completed(self, newest_first: Sequence[str]) -> "Pair":
        """A missing candidate is the first on offer, and a missing base the one after the candidate."""
        others = [each for each in newest_first if each != self.base]
        candidate = self.candidate or next(iter(others), "")
        after = others.index(candidate) + 1 if candidate in others else 0
        rest = [each for each in (*others[after:], *others[:after][::-1]) if each != candidate]
        return Pair(self.base or next(iter(rest), ""), candidate)


def run_options(runs: Sequence[RunRecord], suite: str) -> Options:
    def label(run: RunRecord) -> str:
        parts = [
            run.suite * (run.suite != suite),
            f"build {line(run.build or '', 40)}",
            f"{run.started_at:%Y-%m-%d}",
            commit_name(run.revision, run.revision_tag),
            "experiment" * (not run.baseline),
            "some cases" * (not run.whole_suite),
            "forgotten" * bool(run.forgotten_at),
        ]
        return " · ".join(filter(None, parts))

    return {run.run_id: label(run) for run in sorted(runs, key=lambda run: run.started_at, reverse=True)}


def commit_options(runs: Sequence[RunRecord]) -> Options:
    options: dict[str, str] = {}
    for run in runs:
        if run.revision and not run.forgotten_at and not run.params.get("variables"):
            tag = f"{line(run.revision_tag, 40)} · " if run.revision_tag else ""
            options.setdefault(run.revision, f"{tag}{short(run.revision)} · {run.started_at:%Y-%m-%d}")
    return options


def run_of_commit(scope: Scope, suite: str, ref: str) -> RunRecord:
    if found := pages_compare.run_of_commit(scope, suite, ref):
        return found
    raise NightbenchError(
        f'no run of {suite} has the tag "{ref}", or a commit whose hash starts so. Give at least '
        f"{SHORTEST_HASH} digits of a hash; `nightbench compare` can also look up a branch"
    )
