"""A validated suite with its cases, and the choice of some of them for one run."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nightbench.agent.containers.spec import ContainerSpec
from nightbench.errors import SuiteError
from nightbench.suite.benchmark import MAX_REPEATS, Benchmark
from nightbench.suite.container import layered
from nightbench.suite.identity import matches_case
from nightbench.suite.model import Settings
from nightbench.suite.targets import Target
from nightbench.suite.values import number_of, suggestion


@dataclass(frozen=True)
class Case:
    """One combination of a benchmark's values on one target."""

    target: str
    benchmark: str
    id: str
    params: Mapping[str, str]
    spec: Benchmark
    target_spec: Target
    answer: str | None = None
    """For a point of `best` over a matrix key, the case that picks among them. They are measured together."""
    constants: Mapping[str, float] = field(default_factory=dict)
    """The parameters, variables and price that its expressions name."""

    @property
    def picks_among_cases(self) -> bool:
        """Whether it is an answer that runs no command itself."""
        return bool(self.spec.best and not self.spec.best.search and not self.answer)

    @property
    def container(self) -> ContainerSpec | None:
        """What its commands run in."""
        target = self.target_spec
        return layered(target.container, self.spec.container) if target.runs_containers else None

    @property
    def service_container(self) -> ContainerSpec | None:
        target, service = self.target_spec, self.spec.service
        if not service or not target.runs_containers:
            return None
        return layered(target.container, self.spec.container, service.container)

    def idle_wait_s(self) -> float:
        return self.target_spec.wait_for_idle if self.spec.wait_for_idle is None else self.spec.wait_for_idle


@dataclass(frozen=True)
class Suite:
    settings: Settings
    cases: tuple[Case, ...]
    text: str
    inputs: Mapping[str, str]
    """The text of other files that the suite was read from, such as templates."""
    left_out: tuple[str, ...] = ()
    """Combinations that could never run, each with the reason."""
    warnings: tuple[str, ...] = ()
    """Keys that have no effect. From version 2 on, a file with any is refused."""

    @property
    def name(self) -> str:
        return self.settings.name

    def checksum(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]

    def benchmark_names(self) -> list[str]:
        return list(dict.fromkeys(case.benchmark for case in self.cases))

    def tags(self) -> list[str]:
        return sorted({tag for case in self.cases for tag in case.spec.tags})


@dataclass(frozen=True)
class Selection:
    """What a manual run may choose. The default is the whole suite as written."""

    targets: tuple[str, ...] = ()
    benchmarks: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    cases: str = ""
    repeats: int | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    ref: str | None = None
    """Of the suite's source, in place of its own."""

    def is_everything(self) -> bool:
        return not (self.targets or self.benchmarks or self.tags or self.cases)


def assigned(entries: Sequence[str] | None, flag: str) -> dict[str, str]:
    for entry in entries or ():
        if "=" not in entry:
            raise SuiteError(f"{flag} {entry} has no value; write {flag} {entry}=VALUE")
    return dict(entry.split("=", 1) for entry in entries or ())


def select(suite: Suite, selection: Selection) -> Suite:
    check_known("target", selection.targets, suite.settings.targets)
    check_known("benchmark", selection.benchmarks, suite.benchmark_names())
    check_known("tag", selection.tags, suite.tags())
    check_repeats(selection.repeats)
    on_targets = [c for c in suite.cases if not selection.targets or c.target in selection.targets]
    chosen = {(case.target, case.answer or case.id) for case in on_targets if _wanted(case, selection)}
    if not chosen:
        raise SuiteError(
            f"the selection matches no case of {suite.name}; `nightbench plan` lists them, "
            f"such as {suite.cases[0].id}"
        )
    while needed := _needed(suite, chosen) - chosen:
        chosen |= needed
    cases = [case for case in suite.cases if (case.target, case.answer or case.id) in chosen]
    if selection.repeats:
        cases = [replace(c, spec=c.spec.model_copy(update={"repeats": selection.repeats})) for c in cases]
    return replace(suite, cases=tuple(cases))


def corrected(suite: Suite, later: Suite, keys: Iterable[str]) -> Suite:
    """`suite`, with these benchmark keys as `later` has them for the same cases."""
    newer = {(case.target, case.id): case for case in later.cases}
    cases = (_corrected(case, newer.get((case.target, case.id), case), keys, suite) for case in suite.cases)
    return replace(suite, cases=tuple(cases))


def _corrected(case: Case, newer: Case, keys: Iterable[str], suite: Suite) -> Case:
    was, now = case.spec.best, newer.spec.best
    if (was and (was.over, bool(was.search))) != (now and (now.over, bool(now.search))) and not newer.answer:
        return case  # One is an answer and the other is not, so they only share an id.
    update = {key: getattr(newer.spec, key) for key in keys}
    # A search has chosen its points for its own target, and a run has answers only if it planned them.
    if not (was and now and was.over == now.over and not was.search):
        update.pop("best", None)
    # Variables tell what ran, so they stay. A price may have been missing or wrong.
    ran_with = {name: number_of(text) for name, text in suite.settings.variables.items()}
    known = {name: old for name in newer.constants if (old := ran_with.get(name)) is not None}
    constants = {**case.constants, **newer.constants, **known} if "derived" in keys else case.constants
    return replace(case, spec=case.spec.model_copy(update=update), constants=constants)


def checks_of(case: Case, candidates: Iterable[Case]) -> list[Case]:
    """The cases that `needs` refers to: those that agree on shared parameters, on this target if it has any."""
    found = []
    agreeing = [c for c in candidates if all(c.params.get(k, v) == v for k, v in case.params.items())]
    for name in case.spec.needs:
        named = [other for other in agreeing if other.benchmark == name]
        found += [other for other in named if other.target == case.target] or named
    return found


def _needed(suite: Suite, chosen: set[tuple[str, str]]) -> set[tuple[str, str]]:
    needing = [case for case in suite.cases if case.spec.needs and (case.target, case.id) in chosen]
    names = {name for case in needing for name in case.spec.needs}
    candidates = [case for case in suite.cases if case.benchmark in names]
    return {
        (check.target, check.answer or check.id) for case in needing for check in checks_of(case, candidates)
    }


def check_repeats(repeats: int | None) -> None:
    if repeats is not None and not 1 <= repeats <= MAX_REPEATS:
        raise SuiteError(f"repeats is {repeats}; choose 1 to {MAX_REPEATS}")


def check_known(kind: str, wanted: Iterable[str], known: Iterable[str]) -> None:
    for name in wanted:
        if name not in known:
            raise SuiteError(f'the suite has no {kind} "{name}"; {suggestion(name, known)}')


def _wanted(case: Case, selection: Selection) -> bool:
    return (
        (not selection.benchmarks or case.benchmark in selection.benchmarks)
        and (not selection.tags or not set(selection.tags).isdisjoint(case.spec.tags))
        and matches_case(selection.cases, case.benchmark, case.id)
    )
