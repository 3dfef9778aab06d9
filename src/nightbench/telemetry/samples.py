"""Samples in memory: one track for each GPU and each host."""

import bisect
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nightbench.agent.gpus.driver import LOST
from nightbench.agent.sampling.stream import DECIMALS, HEADER, HOST, health_cell, plain_name
from nightbench.telemetry.fixed_point import csv_rows
from nightbench.telemetry.health_log import HealthLog, joined_logs

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Times and counters need double precision. The rest is single, which lets a day of 8 GPUs fit in 280 MB.
COUNTERS = ("time", "energy_j", "ecc_corrected", "ecc_uncorrected")
GPU_LEVELS = (
    "utilization_pct",
    "memory_utilization_pct",
    "memory_used_mib",
    "memory_total_mib",
    "power_w",
    "temperature_c",
    "clock_mhz",
    "memory_clock_mhz",
)
HOST_LEVELS = (
    "busy_cpu_cores",
    "own_cpu_cores",
    "foreign_cpu_cores",
    "stack_cpu_cores",
    "stolen_cpu_cores",
    "own_memory_mib",
    "foreign_memory_mib",
    "memory_used_mib",
    "memory_total_mib",
)
_GPU_GAUGES = (*GPU_LEVELS, "throttle_mask", "fault", "interval_s", "metered_by")
_HOST_GAUGES = (*HOST_LEVELS, "interval_s")
_PLACES = {name: place for place, name in enumerate(DECIMALS)}
_DECIMALS = np.array([*DECIMALS.values(), 0])  # and the empty cell of health
_AFTER_TIME = "," * len(DECIMALS)
_FEW_ROWS, _ROWS_AT_ONCE = 4, 4096


def gauge_names(device: str) -> tuple[str, ...]:
    return _HOST_GAUGES if device == HOST else _GPU_GAUGES


@dataclass(frozen=True, eq=False)
class Track:
    """The samples of one device, in order of time. Unknown is NaN."""

    node: str
    device: str  # a GPU's UUID, or "host"
    index: int | None
    counters: Floats
    gauges: NDArray[np.float32]

    @classmethod
    def of(cls, node: str, device: str, index: int | None, columns: Mapping[str, Floats]) -> Self:
        """From whichever columns are known, `time` among them."""
        rows = len(columns["time"])
        counters = np.full((rows, len(COUNTERS)), np.nan)
        gauges = np.full((rows, len(gauge_names(device))), np.nan, np.float32)
        for table, names in ((counters, COUNTERS), (gauges, gauge_names(device))):
            for place, name in enumerate(names):
                if name in columns:
                    table[:, place] = columns[name]
        return cls(node, device, index, counters, gauges).in_order()

    @property
    def is_gpu(self) -> bool:
        return self.device != HOST

    @property
    def time(self) -> Floats:
        return self.counters[:, 0]

    def column(self, name: str) -> Floats:
        if name in COUNTERS:
            return self.counters[:, COUNTERS.index(name)]
        names = gauge_names(self.device)
        if name not in names:
            return np.full(len(self.counters), np.nan)
        return self.gauges[:, names.index(name)].astype(np.float64)

    def rows(self, which: slice | Flags | NDArray[np.intp]) -> Self:
        return replace(self, counters=self.counters[which], gauges=self.gauges[which])

    def in_order(self) -> Self:
        time = self.time
        return self.rows(np.argsort(time, kind="stable")) if (time[1:] < time[:-1]).any() else self

    def around(self, start: float, end: float) -> Self:
        """The samples from start to end, and the nearest one beyond each."""
        # np.searchsorted would first copy the whole strided column.
        time = self.time
        first, last = bisect.bisect_right(time, start) - 1, bisect.bisect_left(time, end)
        if first >= 0 and time[first] == start:
            first = bisect.bisect_left(time, start)
        return self.rows(slice(max(first, 0), max(last + 1, bisect.bisect_right(time, end))))


@dataclass(frozen=True, eq=False)
class Samples:
    tracks: tuple[Track, ...] = ()
    notes: tuple[str, ...] = ()  # what the reader left out or had to assume
    health: tuple[HealthLog, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tracks)

    @classmethod
    def concat(cls, parts: Iterable["Samples"]) -> Self:
        """Several nodes, or several stretches of one."""
        pieces: dict[tuple[str, str], list[Track]] = {}
        notes: list[str] = []
        logs: list[HealthLog] = []
        for part in parts:
            notes += part.notes
            logs += part.health
            for track in part.tracks:
                pieces.setdefault((track.node, track.device), []).append(track)
        return cls(tuple(_joined(tracks) for tracks in pieces.values()), tuple(notes), joined_logs(logs))

    def between(self, start: float, end: float, gpus: Collection[str] | None = None) -> "Samples":
        """The hosts, their ports and these GPUs (all, for None), with the sample on either side of the stretch."""
        wanted = None if gpus is None else {HOST, *map(plain_name, gpus)}
        tracks = [
            track.around(start, end) for track in self.tracks if wanted is None or track.device in wanted
        ]
        if wanted and any(track.is_gpu for track in tracks):
            # Without a track for a GPU that the sampler never found, the others would pass for all.
            lost = {"time": np.array([start, end]), "fault": np.full(2, float(LOST))}
            missing = sorted(wanted - {HOST, *(track.device for track in tracks)})
            tracks += [Track.of(tracks[0].node, device, None, lost) for device in missing]
        logs = (log for log in self.health if wanted is None or log.is_port or log.device in wanted)
        return Samples(tuple(tracks), health=tuple(log.between(start, end) for log in logs))

    def to_bytes(self) -> bytes:
        """Gzip CSV, in the format the sampler writes."""
        compressor = zlib.compressobj(1, zlib.DEFLATED, 16 + zlib.MAX_WBITS)
        parts = [compressor.compress(HEADER.encode())]
        for track in self.tracks:
            key = _key(track).encode()
            for first in range(0, len(track.counters), _ROWS_AT_ONCE):
                rows = slice(first, first + _ROWS_AT_ONCE)
                table = np.full((len(track.counters[rows]), len(_DECIMALS)), np.nan)
                table[:, [_PLACES[name] for name in COUNTERS]] = track.counters[rows]
                table[:, [_PLACES[name] for name in gauge_names(track.device)]] = track.gauges[rows]
                is_short = len(table) <= _FEW_ROWS
                text = _few_rows(key, table.tobytes()) if is_short else csv_rows(key, table, _DECIMALS)
                parts.append(compressor.compress(text))
        for log in self.health:
            named = _key(log)
            lines = (f"{named},{row.time:.3f}{_AFTER_TIME}{health_cell(row.values)}\n" for row in log.rows)
            parts.append(compressor.compress("".join(lines).encode()))
        return b"".join([*parts, compressor.flush()])


@lru_cache(maxsize=64)
def _few_rows(key: bytes, table: bytes) -> bytes:
    """Cases that are shorter than the sampler's interval have the same few samples, which are written out once."""
    return csv_rows(key, np.frombuffer(table).reshape(-1, len(_DECIMALS)), _DECIMALS)


def _key(of: Track | HealthLog) -> str:
    return f"{plain_name(of.node)},{plain_name(of.device)},{'' if of.index is None else of.index}"


def _joined(tracks: list[Track]) -> Track:
    if len(tracks) == 1:
        return tracks[0]
    counters = np.concatenate([track.counters for track in tracks])
    gauges = np.concatenate([track.gauges for track in tracks])
    return replace(tracks[-1], counters=counters, gauges=gauges).in_order()
