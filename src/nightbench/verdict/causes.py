"""What differs between an execution and those that it is held against, most telling first."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from nightbench.run.configurations import Configuration
from nightbench.telemetry.records import GpuSummary, HostSummary, Summary
from nightbench.verdict.cause import Cause, cut, short
from nightbench.verdict.configuration import against
from nightbench.verdict.configuration_causes import described, unrecorded
from nightbench.verdict.health_causes import has_grave_errors, health_causes

_FOREIGN_CORES = 0.5
_FOREIGN_SHARE_THAT_DISTURBS = 0.05
_THROTTLED_SHARE = 0.05
_CLOCK_SHARE = 0.03
_ENOUGH_TO_MISS = 3
"""With fewer to hold it against, a night that lacks their load is not worth a word."""
_MOST_NAMED = 3
_HOST_FACTS: dict[str, dict[str, tuple[str, ...]]] = {
    "versions": {"kernel": ("kernel",), "operating system": ("os",)},
    "clocks": {"CPU governor": ("cpu", "governor"), "number of CPU threads": ("cpu", "threads")},
}
_GPU_FACTS = {
    "versions": {"GPU driver": "driver", "GPU runtime": "runtime", "VBIOS": "vbios"},
    "clocks": {"GPU power limit in W": "power_limit_w", "PCIe link": "pcie"},
}
_SCRIPTS = ("command", "setup", "before_each", "teardown", "service", "container")


class Circumstances(NamedTuple):
    """Of one execution."""

    node: str | None = None
    revision: str | None = None
    inputs: Mapping[str, Any] = {}
    telemetry: Summary | None = None
    facts: Mapping[str, Any] | None = None
    neighbours: Sequence[str] = ()
    """Other Slurm jobs that shared its nodes."""
    host: str = ""
    """What to call its machine among its peers."""
    configuration: Configuration | None = None
    fleet: Sequence[Configuration] = ()
    """Of all the other hosts, where it is held against some of them."""


def differences(now: Circumstances, others: Sequence[Circumstances], *, peers: bool = False) -> list[Cause]:
    """`others` are the baseline's executions, newest first, or with `peers` those of the other hosts."""
    if not others:
        return []
    held = _Against(now, others, "on its peers" if peers else "in the baseline")
    recorded = [each.configuration for each in others if each.configuration]
    configured = held.configuration(recorded, peers)
    return [
        *held.throttling(),
        *held.clocks(),
        *held.facts("clocks"),
        *held.facts("versions"),
        *(cause for is_likely, cause in configured if is_likely),
        *(() if peers else held.node()),
        *held.load(),
        *held.ecc(),
        *held.health(),
        *held.inputs(),
        *held.commits(),
        *(cause for is_likely, cause in configured if not is_likely),
    ]


def gaps(now: Circumstances, others: Sequence[Circumstances], *, peers: bool = False) -> list[Cause]:
    """What one side has on record, and the other has not."""
    recorded = [each.configuration for each in others if each.configuration]
    return list(unrecorded(now.configuration, recorded, peers)) if others else []


def no_evidence(now: Circumstances, others: Sequence[Circumstances], *, peers: bool = False) -> Cause:
    """Names only what could be compared."""
    known = {
        "telemetry": now.telemetry and any(other.telemetry for other in others),
        "hardware and versions": now.facts and any(other.facts for other in others),
        "packages and settings": now.configuration and any(other.configuration for other in others),
        "command": now.inputs and any(other.inputs for other in others),
    }
    same, unknown = ([name for name, has in known.items() if bool(has) is wanted] for wanted in (True, False))
    parts = (
        [f"no difference from {'its peers' if peers else 'the baseline'} in {', '.join(same)}"]
        if same
        else []
    )
    parts += [f"no record to compare of {', '.join(unknown)}"] if unknown else []
    return Cause("none", f"No evidence of a cause: {'; '.join(parts)}")


def may_be_disturbed(telemetry: Summary | None) -> bool:
    """Whether it is worth looking up what is usual."""
    return bool(
        telemetry
        and (
            (throttled_share(telemetry) or 0) >= _THROTTLED_SHARE
            or (most_cores(telemetry, "foreign_cpu_cores") or 0) >= _FOREIGN_CORES
            or (most_cores(telemetry, "stolen_cpu_cores") or 0) >= _FOREIGN_CORES
            or _new_errors(telemetry, "ecc_uncorrected")
            or has_grave_errors(telemetry)
        )
    )


@dataclass(frozen=True)
class _Against:
    now: Circumstances
    others: Sequence[Circumstances]
    there: str

    def throttling(self) -> Iterator[Cause]:
        if moved := self._moved(throttled_share, _THROTTLED_SHARE):
            share, usual = moved
            gpus = (self.now.telemetry or Summary()).gpus
            reasons = {why for gpu in gpus for why, seconds in gpu.throttled_s_by_reason.items() if seconds}
            why = f" ({', '.join(sorted(reasons)).replace('_', ' ')})" if reasons else ""
            text = f"A GPU was throttled for {share:.0%} of the time{why}{self._against(usual, '.0%')}"
            yield Cause("throttling", text, usual is not None and share > usual)

    def clocks(self) -> Iterator[Cause]:
        for name, key in (("clock", "clock_mhz"), ("memory clock", "memory_clock_mhz")):
            now, usual = self._now_and_usual(partial(_clock, key=key))
            if (
                now
                and usual
                and abs(now - (middle := statistics.median(usual))) > _margin(usual, _CLOCK_SHARE * middle)
            ):
                yield Cause("clocks", f"The GPU {name} averaged {now:.0f} MHz{self._against(middle, '.0f')}")

    def facts(self, topic: str) -> Iterator[Cause]:
        before = next((_facts(other, topic) for other in self.others if other.facts), {})
        for name, value in _facts(self.now, topic).items():
            if before.get(name, value) != value:
                yield Cause(topic, f"The {name} is {cut(value)}, against {cut(before[name])} {self.there}")

    def configuration(self, recorded: Sequence[Configuration], peers: bool) -> list[tuple[bool, Cause]]:
        now, command = self.now, str(self.now.inputs.get("command", ""))
        found = against(now.configuration or {}, recorded if peers else recorded[:1], command, now.fleet)
        # A variable that the suite sets is left out of the record, so it would seem to come and go with the suite's.
        given = (
            {
                name
                for each in (now, *self.others)
                for key in ("env", "variables")
                for name in each.inputs.get(key, ())
            }
            if found
            else ()
        )
        found = [
            e for e in found if not (e.kind == "variables" and e.name in given and None in (e.usual, e.now))
        ]
        return list(described(found, now.host if peers else None))

    def node(self) -> Iterator[Cause]:
        nodes = list(dict.fromkeys(other.node for other in self.others if other.node))
        if self.now.node and nodes and self.now.node not in nodes:
            yield Cause(
                "node", f"It ran on another node: {self.now.node}, against {_named(nodes)} {self.there}"
            )

    def load(self) -> Iterator[Cause]:
        threads = _dig(self.now.facts or {}, ("cpu", "threads")) or 0
        for key, words in (
            ("foreign_cpu_cores", "Foreign load: other processes used"),
            ("stolen_cpu_cores", "Foreign load: the hypervisor took"),
        ):
            if moved := self._moved(partial(most_cores, key=key), _FOREIGN_CORES):
                cores, usual = moved
                disturbs = usual is not None and cores - usual > _FOREIGN_SHARE_THAT_DISTURBS * threads
                text = f"{words} {cores:.1f} CPU cores{self._against(usual, '.1f')}"
                yield Cause(
                    "load", text + (self._of_the_stack() if key == "foreign_cpu_cores" else ""), disturbs
                )
        usual_count = statistics.median(len(other.neighbours) for other in self.others)
        if len(self.now.neighbours) > usual_count:
            jobs = _named(self.now.neighbours)
            yield Cause(
                "neighbours", f"Other Slurm jobs shared its node: {jobs}{self._against(usual_count, 'g')}"
            )

    def _of_the_stack(self) -> str:
        cores = most_cores(self.now.telemetry, "stack_cpu_cores") if self.now.telemetry else None
        return (
            f"; nightbench's own Airflow and Postgres used {cores:.1f} of them"
            if cores and cores >= 0.1
            else ""
        )

    def ecc(self) -> Iterator[Cause]:
        for kind in ("uncorrected", "corrected"):
            now, usual = self._now_and_usual(partial(_new_errors, key=f"ecc_{kind}"))
            middle = statistics.median(usual) if usual else None
            if now and now > 2 * (middle or 0):
                text = f"New {kind} ECC errors: {now:.0f}{self._against(middle, 'g')}"
                yield Cause("ecc", text, kind == "uncorrected")

    def health(self) -> list[Cause]:
        others = [other.telemetry for other in self.others if other.telemetry]
        return health_causes(self.now.telemetry, others, self.there) if self.now.telemetry else []

    def inputs(self) -> Iterator[Cause]:
        now, before = self.now.inputs, next((other.inputs for other in self.others if other.inputs), None)
        if not now or not before:
            return
        for key in _SCRIPTS:
            if now.get(key) != before.get(key):
                yield Cause("inputs", f"The benchmark's {key} changed")
        if now.get("files") != before.get("files"):
            yield Cause("inputs", "The benchmark's files changed")
        for key in ("best", "price_per_hour"):
            if key in now and key in before and now[key] != before[key]:
                yield Cause("inputs", f"The suite's {key} is {now[key]}, against {before[key]} {self.there}")
        for key, noun in (
            ("variables", "variable"),
            ("env", "environment variable"),
            ("derived", "derived metric"),
        ):
            new, old = now.get(key, {}), before.get(key, {})
            for name in sorted(name for name in {*new, *old} if new.get(name) != old.get(name)):
                is_, was = (f'"{cut(side[name])}"' if name in side else "unset" for side in (new, old))
                yield Cause("inputs", f"The {noun} {name} is {is_}, against {was} {self.there}")

    def commits(self) -> Iterator[Cause]:
        now, before = self.now.revision, self.others[0].revision
        if now and before and now != before:
            yield Cause("commits", f"The source changed: commits {short(before)}..{short(now)}")

    def _now_and_usual(self, read: Callable[[Summary], float | None]) -> tuple[float | None, list[float]]:
        usual = [read(other.telemetry) for other in self.others if other.telemetry]
        return read(self.now.telemetry) if self.now.telemetry else None, [v for v in usual if v is not None]

    def _moved(
        self, read: Callable[[Summary], float | None], least: float
    ) -> tuple[float, float | None] | None:
        """A reading and its usual value, if it has left that by more than `least` and its own scatter."""
        now, usual = self._now_and_usual(read)
        if now is None or not usual:
            return (now, None) if now and now >= least else None
        middle = statistics.median(usual)
        gap = abs(now - middle) if len(usual) >= _ENOUGH_TO_MISS else now - middle
        return (now, middle) if gap >= _margin(usual, least) else None

    def _against(self, usual: float | None, form: str) -> str:
        return (
            f"; there is no reading {self.there}"
            if usual is None
            else f", against {usual:{form}} {self.there}"
        )


def _margin(usual: Sequence[float], least: float) -> float:
    middle = statistics.median(usual)
    return max(least, 4 * statistics.median(abs(value - middle) for value in usual))


def _means(devices: Sequence[GpuSummary | HostSummary], key: str) -> list[float]:
    return [found.mean for device in devices if (found := getattr(device, key))]


def _clock(telemetry: Summary, key: str) -> float | None:
    return min(_means(telemetry.gpus, key), default=None)


def most_cores(telemetry: Summary, key: str) -> float | None:
    return max(_means(telemetry.hosts, key), default=None)


def throttled_share(telemetry: Summary) -> float | None:
    seconds, whole = telemetry.throttled_s, telemetry.duration_s
    return None if seconds is None or not whole else seconds / whole


def _new_errors(telemetry: Summary, key: str) -> float | None:
    counts = [found.new for gpu in telemetry.gpus if (found := getattr(gpu, key))]
    return sum(counts) if counts else None


def _facts(of: Circumstances, topic: str) -> dict[str, str]:
    """Only those that are known: a failed probe is no change."""
    facts = of.facts or {}
    found = {name: _dig(facts, path) for name, path in _HOST_FACTS[topic].items()}
    used = {gpu.id for gpu in (of.telemetry or Summary()).gpus}
    cards = facts.get("gpus") or ()
    cards = [card for card in cards if card.get("uuid") in used] or cards
    for name, key in _GPU_FACTS[topic].items():
        found[name] = " and ".join(sorted({_text(card[key]) for card in cards if card.get(key) is not None}))
    if topic == "versions":
        found |= {f"version of {name}": value for name, value in (facts.get("versions") or {}).items()}
    return {name: _text(value) for name, value in found.items() if value}


def _dig(facts: Any, path: Sequence[str]) -> Any:
    for key in path:
        facts = facts.get(key) if isinstance(facts, dict) else None
    return facts


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
