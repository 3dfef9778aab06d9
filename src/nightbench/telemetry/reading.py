"""Reads samples files. They come from targets and may be cut off or damaged; whatever is whole is kept."""

import contextlib
import io
import itertools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from nightbench.agent.sampling.stream import FILES, HEALTH, KEY_COLUMNS, plain_name
from nightbench.errors import ReadError
from nightbench.tabular.gzipped import GZIP_MAGIC, MOST_UNPACKED_BYTES, too_large
from nightbench.tabular.numbers import number
from nightbench.tabular.text import decode, without_colours
from nightbench.telemetry.dmon import is_dmon, read_dmon
from nightbench.telemetry.fixed_point import LARGEST
from nightbench.telemetry.health_log import HealthLog, Row, joined_logs, values_in
from nightbench.telemetry.nvidia_smi import read_query_csv
from nightbench.telemetry.samples import COUNTERS, Floats, Samples, Track, gauge_names

_OWN_HEADER = (",".join(KEY_COLUMNS) + ",").encode()
_PIECE_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
_FEW_SAMPLES_BYTES = 2000
# A fortnight of 8 GPUs. Beyond these, a file is no sampler's work.
_MOST_BYTES = 1 << 32
_BEST_RATIO = 1032  # of deflate, so a smaller file cannot pass a limit
_MOST_DEVICES = 20_000
_MOST_OTHER_LINES = 1_000_000
_MOST_HEALTH_ROWS = 2_000_000
_HEALTH_ROW = re.compile(r"([^,]*),([^,]*),([^,]*),([0-9]{1,12}(?:\.[0-9]{1,9})?),+([^,]+)")


def read_stream(folder: Path, node: str, clock_offset_s: float = 0) -> Samples:
    """What the samplers of one node wrote, empty if nothing.

    `clock_offset_s` is how far that node's clock is ahead of the one the result should be in.
    """
    parts = []
    for path in sorted(folder.glob(FILES)):
        try:
            with path.open("rb") as file:
                parts.append(_read_own(_inflated(file, _MOST_BYTES), plain_name(node), clock_offset_s))
        except (OSError, ReadError) as error:
            parts.append(Samples(notes=(f"{path.name}: {error}",)))
    return Samples.concat(parts)


def read_samples(
    data: bytes,
    *,
    columns: Sequence[str] | None = None,
    interval_s: float | None = None,
    gpus: int | None = None,
) -> Samples:
    """A samples file or a log of nvidia-smi or dcgmi, gzipped or not; the options are for those."""
    file = io.BytesIO(data)
    if data.startswith(_OWN_HEADER):
        return _read_own(itertools.chain(iter(partial(file.read, _BLOCK_BYTES), b""), [b"\n"]))
    if data.startswith(GZIP_MAGIC):
        blocks = _inflated(file, _MOST_BYTES)
        first = next(blocks)
        if not first:
            raise ReadError("the gzip file is empty or damaged from its start")
        is_own = first.startswith(_OWN_HEADER)
        limit = _MOST_BYTES if is_own else MOST_UNPACKED_BYTES
        if len(data) * _BEST_RATIO > limit:
            # Counting first keeps nothing, so that a refusal takes little time and memory.
            for _ in _inflated(io.BytesIO(data), limit):
                pass
        if is_own:
            return _read_own(itertools.chain([first], blocks))
        data = b"".join([first, *blocks])
    text = without_colours(decode(data))
    if not columns and is_dmon(text):
        return read_dmon(text, interval_s)
    return read_query_csv(text, columns, interval_s, gpus)


def read_case_samples(data: bytes) -> Samples:
    """Cases that are shorter than the sampler's interval have the same few samples, which are read once."""
    return _read_few(data) if len(data) <= _FEW_SAMPLES_BYTES else read_samples(data)


_read_few = lru_cache(maxsize=256)(read_samples)


def _inflated(file: io.BufferedIOBase, limit_bytes: int) -> Iterator[bytes]:
    """Blocks of a few megabytes, up to where the data ends or goes bad."""
    decompressor = zlib.decompressobj(16 + zlib.MAX_WBITS)
    block, total = bytearray(), 0
    while piece := file.read(_PIECE_BYTES):
        while piece:
            before = decompressor.copy()
            try:
                block += decompressor.decompress(piece, _BLOCK_BYTES)
            except zlib.error:
                yield bytes(block) + _salvaged(before, piece)
                return
            piece = decompressor.unconsumed_tail
            if decompressor.eof:  # files joined with cat
                piece, decompressor = decompressor.unused_data, zlib.decompressobj(16 + zlib.MAX_WBITS)
            if total + len(block) > limit_bytes:
                raise too_large(limit_bytes)
            if len(block) >= _BLOCK_BYTES:
                total += len(block)
                yield bytes(block)
                block.clear()
    yield bytes(block + decompressor.flush())


def _salvaged(decompressor: "zlib._Decompress", piece: bytes) -> bytes:
    """zlib gives nothing of a piece with a fault in it, so it is fed a byte at a time."""
    good = bytearray()
    with contextlib.suppress(zlib.error):
        for place in range(len(piece)):
            good += decompressor.decompress(piece[place : place + 1])
    return bytes(good)


class _Growing:
    """One device's rows. Arrays joined at the end would need twice the memory."""

    def __init__(self, node: str, device: str, index: str) -> None:
        self._key = (node, device, _index(index))
        self.names = COUNTERS + gauge_names(device)
        self._counters, self._gauges = bytearray(), bytearray()

    def add(self, table: Floats) -> None:
        self._counters += table[:, : len(COUNTERS)].tobytes()
        self._gauges += table[:, len(COUNTERS) :].astype(np.float32).tobytes()

    def track(self) -> Track:
        counters = np.frombuffer(self._counters).reshape(-1, len(COUNTERS))
        gauges = np.frombuffer(self._gauges, np.float32).reshape(-1, len(self.names) - len(COUNTERS))
        return Track(*self._key, counters, gauges).in_order()


def _index(cell: str) -> int | None:
    return int(cell) if re.fullmatch(r"[0-9]{1,4}", cell) else None


class _HealthRows:
    """Takes the rows of health out from among the samples."""

    def __init__(self, node: str | None, clock_offset_s: float) -> None:
        self._node, self._clock_offset_s = node, clock_offset_s
        self._rows: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
        self._count = 0

    def take(self, lines: list[str], header: str) -> list[str]:
        """Returns the other lines."""
        if not header.endswith(f",{HEALTH}"):
            return lines
        commas, others = header.count(","), []
        for line in lines:
            if line.endswith(",") or line.count(",") != commas or not (found := _HEALTH_ROW.fullmatch(line)):
                others.append(line)
            else:
                node, device, index, time, cell = found.groups()
                self._add(
                    self._rows[node, device, index], Row(float(time) - self._clock_offset_s, values_in(cell))
                )
        if self._count > _MOST_HEALTH_ROWS or len(self._rows) > _MOST_DEVICES:
            raise ReadError("it has more rows of health than a sampler writes, so it is no samples file")
        return others

    def _add(self, rows: list[Row], row: Row) -> None:
        """Of equal readings in a row, the first and the last say it all."""
        if rows[1:2] and rows[-2].values == rows[-1].values == row.values and "xid" not in row.values:
            rows[-1] = row
        else:
            rows.append(row)
            self._count += 1

    def logs(self) -> tuple[HealthLog, ...]:
        return joined_logs(
            HealthLog.of(self._node or plain_name(node), plain_name(device), _index(index), rows)
            for (node, device, index), rows in self._rows.items()
        )


def _read_own(blocks: Iterable[bytes], node: str | None = None, clock_offset_s: float = 0) -> Samples:
    header, rest, dropped, others = "", "", 0, 0
    devices: dict[tuple[str, str], _Growing] = {}
    health = _HealthRows(node, clock_offset_s)
    for block in blocks:
        *lines, rest = (rest[-_PIECE_BYTES:] + block.decode("ascii", "replace")).replace("\r", "").split("\n")
        header = header or next(iter(lines), "")
        lines = health.take(lines, header)
        by_device, bad = _grouped(lines, header)
        dropped += bad
        others += len(lines) - sum(map(len, by_device.values()))
        for (named, device, index), rows in by_device.items():
            key = (node or plain_name(named), plain_name(device))
            if key not in devices:
                devices[key] = _Growing(*key, index)
            table = _table(rows, header, devices[key].names)
            table[:, 0] -= clock_offset_s
            devices[key].add(table)
            dropped += len(rows) - len(table)
            others += len(rows) - len(table)
        if others > _MOST_OTHER_LINES:
            raise ReadError(
                f"more than {_MOST_OTHER_LINES:,} of its lines are no samples, so it is no samples file"
            )
        if len(devices) > _MOST_DEVICES:
            raise ReadError(f"it names more than {_MOST_DEVICES} devices, so it is no samples file")
    tracks = (growing.track() for growing in devices.values())
    notes = (f"{dropped} damaged lines were left out",) if dropped else ()
    return Samples(tuple(track for track in tracks if len(track.time)), notes, health.logs())


def _grouped(lines: list[str], header: str) -> tuple[dict[tuple[str, str, str], list[str]], int]:
    commas, bad = header.count(","), 0
    by_device: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for line in lines:
        if line.count(",") != commas or commas < len(KEY_COLUMNS):
            bad += bool(line)
        elif line != header:
            node, device, index, values = line.split(",", 3)
            by_device[node, device, index].append(values)
    return by_device, bad


@lru_cache(maxsize=8)
def _layout(header: str, wanted: tuple[str, ...]) -> tuple[list[int], list[int]]:
    """Where the wanted columns are in the file, and where those it has go in a track."""
    names = header.split(",")[len(KEY_COLUMNS) :]
    if not header.encode().startswith(_OWN_HEADER) or "time" not in names:
        raise ReadError(f"its header should begin {','.join(KEY_COLUMNS)},time")
    present = [name for name in wanted if name in names]
    return [names.index(name) for name in present], [wanted.index(name) for name in present]


def _table(rows: list[str], header: str, names: tuple[str, ...]) -> Floats:
    """The named columns of the rows that have a time."""
    sources, places = _layout(header, names)
    values = _uniform_numbers(rows, sources)
    if values is None:
        values = _any_numbers(rows, sources)
    table = np.full((len(values), len(names)), np.nan)
    table[:, places] = np.where(np.abs(values) < LARGEST, values, np.nan)
    return table.compress(~np.isnan(table[:, 0]), axis=0)


def _uniform_numbers(rows: list[str], columns: list[int]) -> Floats | None:
    """The usual, fast case: each column is either all numbers or all empty."""
    last = rows[-1].split(",")
    is_filled = np.array([bool(last[column]) for column in columns])
    # An empty column is read as text of a number's size, so that each row is one plain array.
    kinds = np.dtype([("", "f8" if filled else "S8") for filled in is_filled.tolist()])
    try:
        parsed = np.loadtxt(rows, kinds, delimiter=",", usecols=columns, ndmin=1, comments=None)
    except ValueError:
        return None
    values = parsed.view(np.float64).reshape(-1, len(columns))
    return None if values.view(np.int64)[:, ~is_filled].any() else np.where(is_filled, values, np.nan)


def _any_numbers(rows: list[str], columns: list[int]) -> Floats:
    # numpy takes no empty cell, and one pass fills only every other one of a run of them.
    filled = [f"{row},".replace(",,", ",nan,").replace(",,", ",nan,") for row in rows]
    try:
        return np.loadtxt(filled, delimiter=",", usecols=columns, ndmin=2, comments=None)
    except ValueError:
        cells = (row.split(",") for row in rows)
        return np.array([[number(row[column]) for column in columns] for row in cells], dtype=float)
