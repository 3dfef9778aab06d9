"""When a GPU was held back, and why."""

from dataclasses import dataclass, field

import numpy as np

from nightbench.telemetry.latest import IDLE, POWER_BRAKE, POWER_CAP, SLOWDOWN, THERMAL
from nightbench.telemetry.records import Stretch
from nightbench.telemetry.samples import Flags, Track
from nightbench.telemetry.windows import Coverage, Windows, runs

_BUSY_PCT = 50
_LOW_CLOCK_BELOW = 0.9
_MOST_EPISODES = 100


@dataclass(frozen=True)
class Throttling:
    seconds: float | None = None
    seconds_by_reason: dict[str, float] = field(default_factory=dict)
    source: str | None = None  # "driver" or "clock"
    episode_count: int = 0
    episodes: tuple[Stretch, ...] = ()  # the longest, in order of time


def _reasons(track: Track, expected_clock_mhz: float | None) -> tuple[dict[str, Flags], str | None]:
    raw, utilization = track.column("throttle_mask"), track.column("utilization_pct")
    has_mask = raw >= 0
    if has_mask.any():
        mask = np.where(has_mask, raw, 0).astype(np.int64)
        mask[mask & IDLE > 0] = 0
        if not mask.any():
            return {}, "driver"
        return {
            "thermal": mask & THERMAL > 0,
            # Some cards report their power cap while they rest.
            "power_cap": (mask & POWER_CAP > 0) & (utilization != 0),
            "power_brake": mask & POWER_BRAKE > 0,
            # The driver sets this bit along with the hardware's two more telling ones.
            "hardware_slowdown": mask & (SLOWDOWN | THERMAL | POWER_BRAKE) == SLOWDOWN,
        }, "driver"
    clock = track.column("clock_mhz")
    if not ((clock >= 0) & (utilization >= 0)).any():
        return {}, None
    normal_mhz = expected_clock_mhz or np.nanmax(clock)
    return {"low_clock": (utilization >= _BUSY_PCT) & (clock < _LOW_CLOCK_BELOW * normal_mhz)}, "clock"


def throttling(coverage: Coverage, windows: Windows, expected_clock_mhz: float | None) -> Throttling:
    """A sample's state lasts until the next sample."""
    reasons, source = _reasons(coverage.track, expected_clock_mhz)
    if source is None or not coverage.share:
        return Throttling()
    lasts_s, starts = coverage.covered_s[1:], coverage.edges[1:]
    by_reason, episodes, count = {}, [], 0
    is_throttled = np.zeros(len(lasts_s), bool)
    for reason, flags in reasons.items():
        counts = flags & (lasts_s > 0)
        if counts.any():
            is_throttled |= counts
            by_reason[reason] = round(float(lasts_s[counts].sum()), 3)
            spans = starts[runs(counts)]
            count += len(spans)
            # A card at its power cap flickers in and out all day, so only the longest are kept.
            for span in spans[np.argsort(spans[:, 0] - spans[:, 1], kind="stable")[:_MOST_EPISODES]].tolist():
                episodes += [Stretch(start, end, reason) for start, end in windows.clipped(*span)]
    longest = sorted(episodes, key=lambda episode: episode.start - episode.end)[:_MOST_EPISODES]
    longest.sort(key=lambda episode: episode.start)
    return Throttling(
        round(float(lasts_s[is_throttled].sum()), 3),
        by_reason,
        source,
        max(count, len(episodes)),
        tuple(longest),
    )
