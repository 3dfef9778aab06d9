"""The logs of one attempt of one case."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import Field

from nightbench.actions.showing import Attempt, attempt_of
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import naturally
from nightbench.run.executions import Execution
from nightbench.store.filters import Filter, Name
from nightbench.store.items import Item, RunItem
from nightbench.store.names import UnknownError, cases_meant, listed, nearest
from nightbench.suite.identity import site_name

TAIL_BYTES = 16_000
# The answer is held in the server's memory. The agent cuts a log at this size, so any one fits.
MOST_BYTES = 100_000_000
_PHASES = ("build", "setup", "service", "before_each", "warmup", "repeat")


class Files(Protocol):
    """Those of a run."""

    def listing(self, folder: str) -> dict[str, int]: ...

    def tail(self, name: str, most_bytes: int) -> str: ...


class LogChoice(Filter):
    case: Name
    """Its id, or a benchmark or pattern that only one case matches."""
    target: Name | None = None
    host: Name | None = None
    attempt: int | None = Field(None, ge=1)
    """By default the one that counts."""
    file: Name | None = None
    """Any one file of the case, in place of its logs."""
    bytes: int = Field(TAIL_BYTES, ge=1, le=MOST_BYTES)
    """How much of each file's end."""


class Log(Item):
    name: str
    size_bytes: int
    left_out_bytes: int
    """Before `text`."""
    text: str


class CaseLogs(Attempt):
    run_id: str
    other_attempts: list[Attempt]
    logs: list[Log]
    """In the order of the phases. A command that printed nothing leaves none."""
    other_files: list[str]


def logs_of(run: RunItem, executions: Sequence[Execution], files: Files, asked: LogChoice) -> CaseLogs:
    attempts = _attempts(run, executions, asked)
    chosen = _chosen(attempts, asked.attempt)
    sizes = files.listing(chosen.folder) if chosen.folder else {}
    if chosen.folder and not sizes:
        raise UnknownError(
            f'the folder of run {run.run_id} has no files of "{chosen.case}"; they were pruned, or '
            "NIGHTBENCH_RUNS names another place here than for the workers"
        )
    if asked.file is not None and asked.file not in sizes:
        raise UnknownError(f'"{chosen.case}" has no file "{asked.file}"; {nearest(asked.file, sizes)}')
    names = [asked.file] if asked.file else sorted((n for n in sizes if _is_log(n)), key=_in_turn)
    if sum(min(sizes[name], asked.bytes) for name in names) > MOST_BYTES:
        raise NightbenchError(
            f"that is over {MOST_BYTES // 10**6} MB of logs; ask for fewer bytes, or for one file: {listed(names)}"
        )
    logs = [
        Log(
            name=name,
            size_bytes=sizes[name],
            left_out_bytes=max(0, sizes[name] - asked.bytes),
            text=files.tail(f"{chosen.folder}/{name}", asked.bytes),
        )
        for name in names
    ]
    others = [attempt_of(each) for each in attempts if each is not chosen]
    parts = {"other_attempts": others, "logs": logs, "other_files": sorted(sizes.keys() - names)}
    return CaseLogs.model_validate({**attempt_of(chosen), "run_id": run.run_id, **parts})


def _attempts(run: RunItem, executions: Sequence[Execution], asked: LogChoice) -> list[Execution]:
    """Of the one case on the one host that is meant."""
    if not executions and run.status == "running":
        raise UnknownError(f"run {run.run_id} has not ended; its logs are fetched when it has measured")
    cases = cases_meant(asked.case, {each.case: each.benchmark for each in executions}, f"run {run.run_id}")
    if len(cases) > 1:
        raise NightbenchError(f'"{asked.case}" matches {len(cases):,} cases; name one: {listed(cases)}')
    everywhere = [each for each in executions if each.case == cases[0]]
    found = [e for e in everywhere if asked.target in (None, e.target) and asked.host in (None, e.host)]
    sites = list(dict.fromkeys(site_name(each.target, each.host) for each in found or everywhere))
    if not found:
        raise UnknownError(f'"{cases[0]}" did not run there, but on {listed(sites)}')
    if len(sites) > 1:
        troubled = {site_name(e.target, e.host) for e in found if e.status != "passed" and not e.superseded}
        named = [site for site in sites if site in troubled]
        hint = f"; it did not pass on {listed(named)}" if named else ""
        raise NightbenchError(f'"{cases[0]}" ran on {listed(sites)}; choose a target or host{hint}')
    return sorted(found, key=lambda each: each.attempt)


def _chosen(attempts: Sequence[Execution], number: int | None) -> Execution:
    if number is None:  # None counts in a gate, so one that went wrong is of most use.
        standing = [each for each in attempts if not each.superseded]
        return (standing or [each for each in attempts if each.status != "passed"] or attempts)[-1]
    for each in attempts:
        if each.attempt == number:
            return each
    numbers = ", ".join(str(each.attempt) for each in attempts)
    raise UnknownError(f'"{attempts[0].case}" has no attempt {number} there; choose from {numbers}')


def _is_log(name: str) -> bool:
    """`logs/` holds the files that the benchmark's `logs` names."""
    return name.endswith(".log") or name.startswith("logs/")


def _in_turn(name: str) -> tuple[int, str, bool]:
    """Errors after output, so that what ended a case is printed last."""
    phase = next((place for place, start in enumerate(_PHASES) if name.startswith(start)), len(_PHASES))
    return phase, naturally(name.partition(".")[0]), "stderr" in name
