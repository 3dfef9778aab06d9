"""Samples thinned for charts and the database. Each bucket keeps its extremes, so no spike is lost."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nightbench.telemetry.samples import Floats, Samples, Track, gauge_names

MOST_BUCKETS = 300
QUANTITIES = (
    "utilization_pct",
    "memory_utilization_pct",
    "memory_used_mib",
    "power_w",
    "temperature_c",
    "clock_mhz",
    "memory_clock_mhz",
    "busy_cpu_cores",
    "own_cpu_cores",
    "foreign_cpu_cores",
    "own_memory_mib",
)


@dataclass(frozen=True, eq=False)
class Buckets:
    """One device's buckets. Unknown is NaN."""

    node: str
    device: str
    index: int | None
    time: Floats  # the mean of the bucket's sample times
    samples: NDArray[np.intp]
    throttle_mask: Floats  # every bit that was set in the bucket
    values: NDArray[np.float32]  # by bucket, then by QUANTITIES, then min, mean, max

    def quantity(self, name: str) -> NDArray[np.float32]:
        """Rows of min, mean and max."""
        return self.values[:, QUANTITIES.index(name)]


def buckets(samples: Samples, start: float, end: float) -> list[Buckets]:
    """At most 300 for each device. A stretch between two samples gets those two, placed at its ends."""
    return [_buckets(track.around(start, end), start, end) for track in samples.tracks]


def _buckets(track: Track, start: float, end: float) -> Buckets:
    is_inside = (track.time >= start) & (track.time <= end)
    if is_inside.any():
        track = track.rows(slice(int(is_inside.argmax()), int(is_inside.argmax() + is_inside.sum())))
    time = track.time.clip(start, end) - start
    firsts = np.arange(len(time))
    if len(time) > MOST_BUCKETS:
        edges = np.linspace(0, end - start, MOST_BUCKETS, endpoint=False)
        firsts = np.unique(time.searchsorted(edges))
        firsts = firsts[firsts < len(time)]
    counts = np.diff(firsts, append=len(time))

    names = gauge_names(track.device)
    places = [place for place, name in enumerate(QUANTITIES) if name in names]
    levels = track.gauges[:, [names.index(QUANTITIES[place]) for place in places]]
    is_known = ~np.isnan(levels)
    sums = np.add.reduceat(np.where(is_known, levels, 0), firsts, dtype=np.float64)
    known = np.add.reduceat(is_known, firsts, dtype=np.float64)
    values = np.full((len(firsts), len(QUANTITIES), 3), np.nan, np.float32)
    values[:, places, 0] = np.fmin.reduceat(levels, firsts)
    values[:, places, 1] = sums / np.where(known > 0, known, np.nan)
    values[:, places, 2] = np.fmax.reduceat(levels, firsts)

    masks = track.column("throttle_mask")
    bits = np.bitwise_or.reduceat(np.where(masks >= 0, masks, 0).astype(np.int64) & 0xFFFF, firsts)
    mask = np.where(np.logical_or.reduceat(masks >= 0, firsts), bits, np.nan)
    mean_time = start + np.add.reduceat(time, firsts) / counts
    return Buckets(track.node, track.device, track.index, mean_time, counts, mask, values)
