"""Reads samples files. They come from targets and may be cut off or damaged; whatever is whole is kept."""

import contextlib
import itertools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from nightbench.agent.sampling.stream import FILES, KEY_COLUMNS, plain_name
from nightbench.errors import ReadError
from nightbench.telemetry.fixed_point import LARGEST
from nightbench.telemetry.nvidia_smi import read_query_csv
from nightbench.telemetry.samples import COUNTERS, Floats, Samples, Track, gauge_names

_GZIP_MAGIC = b"\x1f\x8b"
_OWN_HEADER = (",".join(KEY_COLUMNS) + ",").encode()
_PIECE_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
# A fortnight of 8 GPUs. Beyond these, a file is no sampler's work.
_MOST_BYTES = 1 << 32
_MOST_DEVICES = 20_000


def read_stream(folder: Path, node: str, clock_offset_s: float = 0) -> Samples:
    """What the samplers of one node wrote, empty if nothing.

    `clock_offset_s` is how far that node's clock is ahead of the one the result should be in.
    """
    parts = []
    for path in sorted(folder.glob(FILES)):
        try:
            with path.open("rb") as file:
                blocks = _inflated(iter(partial(file.read, _PIECE_BYTES), b""))
                parts.append(_read_own(blocks, plain_name(node), clock_offset_s))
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
    """A samples file or the CSV of `nvidia-smi --query-gpu`, gzipped or not; the options are for that."""
    if not data.startswith(_GZIP_MAGIC):
        if data.startswith(_OWN_HEADER):
            return _read_own(_pieces(data, _BLOCK_BYTES, last=b"\n"))
        return read_query_csv(data, columns, interval_s, gpus)
    blocks = _inflated(_pieces(data, _PIECE_BYTES))
    first = next(blocks, b"")
    if first.startswith(_OWN_HEADER):
        return _read_own(itertools.chain([first], blocks))
    if not first:
        raise ReadError("the gzip file is empty or damaged from its start")
    return read_query_csv(b"".join([first, *blocks]), columns, interval_s, gpus)


def _pieces(data: bytes, size: int, last: bytes = b"") -> Iterator[bytes]:
    for start in range(0, len(data), size):
        yield data[start : start + size]
    yield last


def _inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of a few megabytes, up to where the data ends or goes bad."""
    decompressor = zlib.decompressobj(16 + zlib.MAX_WBITS)
    block, total = bytearray(), 0
    for piece in pieces:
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
            if len(block) >= _BLOCK_BYTES:
                total += len(block)
                if total > _MOST_BYTES:
                    raise ReadError(f"it unpacks to more than {_MOST_BYTES >> 30} GiB; split it by time")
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


def _read_own(blocks: Iterable[bytes], node: str | None = None, clock_offset_s: float = 0) -> Samples:
    header, rest, dropped = "", "", 0
    pieces: dict[tuple[str, str], list[Track]] = defaultdict(list)
    for block in blocks:
        text = (rest + block.decode("ascii", "replace")).replace("\r", "")
        text, newline, rest = text.rpartition("\n")
        rest = rest[-_PIECE_BYTES:]
        # numpy takes no empty cell, and one pass fills only every other one of a run of them.
        lines = (
            (text + newline)
            .replace(",,", ",nan,")
            .replace(",,", ",nan,")
            .replace(",\n", ",nan\n")
            .split("\n")
        )
        header = header or lines[0]
        by_device, bad = _grouped(lines, header)
        dropped += bad
        for (named, device, index), rows in by_device.items():
            key = (node or plain_name(named), plain_name(device))
            track = _track(*key, int(index) if re.fullmatch(r"\d{1,4}", index) else None, rows, header)
            dropped += len(rows) - len(track.counters)
            if len(track.counters):
                track.counters[:, 0] -= clock_offset_s
                pieces[key].append(track)
        if len(pieces) > _MOST_DEVICES:
            raise ReadError(f"it names more than {_MOST_DEVICES} devices, so it is no samples file")
    # One device at a time, so that its pieces are freed before the next is joined.
    tracks = [Samples.concat([Samples(tuple(pieces.pop(key)))]).tracks[0].in_order() for key in list(pieces)]
    return Samples(tuple(tracks), (f"{dropped} damaged lines were left out",) if dropped else ())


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


def _track(node: str, device: str, index: int | None, rows: list[str], header: str) -> Track:
    wanted = COUNTERS + gauge_names(device)
    sources, places = _layout(header, wanted)
    values = _numbers(rows, sources)
    table = np.full((len(values), len(wanted)), np.nan)
    table[:, places] = np.where(np.abs(values) < LARGEST, values, np.nan)
    table = table[~np.isnan(table[:, 0])]
    split = len(COUNTERS)
    return Track(node, device, index, table[:, :split].copy(), table[:, split:].astype(np.float32))


def _numbers(rows: list[str], columns: list[int]) -> Floats:
    try:
        return np.loadtxt(rows, delimiter=",", usecols=columns, ndmin=2, comments=None)
    except ValueError:
        cells = (row.split(",") for row in rows)
        return np.array([[_number(row[column]) for column in columns] for row in cells])


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
