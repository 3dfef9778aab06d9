"""What to say when a run, suite or case is not among those that are stored."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

from nightbench.errors import NightbenchError
from nightbench.suite.identity import case_id, matches_case, split_case

_MOST_NAMED = 5
# Comparing takes a quarter of a millisecond a name.
_MOST_COMPARED = 500
_LONGEST = 300


class UnknownError(NightbenchError):
    """There is no such thing, or the viewer may not see it. The words are the same for both."""


def nearest(given: str, known: Iterable[str]) -> str:
    """The end of a sentence that says `given` is not among `known`."""
    names = list(dict.fromkeys(known))
    if not names:
        return "there are none"
    if alike := [name for name in names if given.casefold() in name.casefold()]:
        return f"the nearest: {listed(alike)}"
    letters = set(given)
    likely = sorted(names, key=lambda name: len(letters ^ set(name)))[:_MOST_COMPARED]
    alike = difflib.get_close_matches(given[:_LONGEST], likely, _MOST_NAMED)
    return f"the nearest: {listed(alike)}" if alike else f"choose from {listed(names)}"


def listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) + more


def check_suite(suite: str, known: Sequence[str]) -> None:
    if suite not in known:
        raise UnknownError(f'there is no run of a suite "{suite}" that you may see; {nearest(suite, known)}')


def cases_meant(given: str, benchmarks: Mapping[str, str], where: str) -> list[str]:
    """`given` is a case's id with its keys in any order, a benchmark or a pattern. `benchmarks` goes by case."""
    benchmark, params, test = split_case(given)
    for exact in (given, case_id(benchmark, params) + test):
        if exact in benchmarks:
            return [exact]
    if found := [case for case, of in benchmarks.items() if matches_case(given, of, case)]:
        return found
    raise UnknownError(f'{where} has no case "{given}"; {nearest(given, benchmarks)}')
