"""What else the machines did while pairs were measured, for a verdict that stayed open."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from nightbench.presentation.wording import duration
from nightbench.run.executions import Execution
from nightbench.suite.identity import site_name
from nightbench.telemetry.records import Summary
from nightbench.verdict.causes import most_cores, throttled_share

_LEAST_CORES, _LEAST_THROTTLED, _LEAST_WAIT_S = 0.1, 0.01, 10


def disturbances(executions: Iterable[Execution]) -> Iterator[str]:
    """A sentence for each site."""
    sites: dict[str, list[Execution]] = {}
    for each in executions:
        sites.setdefault(site_name(each.target, each.host), []).append(each)
    for name, there in sites.items():
        if any(each.started_at for each in there):
            yield f"On {name} {'; '.join(_found(there))}."
        else:
            yield f"On {name} nothing started: its lock or its queue may have been taken by other work."


def _found(executions: list[Execution]) -> list[str]:
    def mean(read: Callable[[Summary], float | None]) -> float | None:
        known = [v for each in executions if each.telemetry and (v := read(each.telemetry)) is not None]
        return statistics.fmean(known) if known else None

    foreign, stolen = (
        mean(lambda t: most_cores(t, "foreign_cpu_cores")),
        mean(lambda t: most_cores(t, "stolen_cpu_cores")),
    )
    throttled, waited_s = mean(throttled_share), max(each.queued_s or 0 for each in executions)
    found = []
    if foreign is None:
        found.append("there is no record of foreign load, as when a command ends between two samples")
    elif foreign >= _LEAST_CORES:
        found.append(f"foreign load took {foreign:.1f} cores on average")
    if stolen and stolen >= _LEAST_CORES:
        found.append(f"the hypervisor took {stolen:.1f} cores on average")
    if throttled and throttled >= _LEAST_THROTTLED:
        found.append(f"a GPU was throttled for {throttled:.0%} of the time")
    if waited_s >= _LEAST_WAIT_S:
        found.append(f"a round waited {duration(waited_s)} for the lock or in the queue")
    return found or ["no foreign load or throttling was seen"]
