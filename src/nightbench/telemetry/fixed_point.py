"""Writes a table of numbers as CSV with array operations: pandas needs minutes for a day of samples."""

import numpy as np
from numpy.typing import NDArray

LARGEST = 1e15
_POWERS = 10 ** np.arange(19, dtype=np.int64)
_COMMA, _MINUS, _POINT, _ZERO = b",-.0"


def csv_rows(prefix: bytes, table: NDArray[np.float64], decimals: NDArray[np.int64]) -> bytes:
    """Each row is the prefix and then its cells, with an empty cell for NaN."""
    known = np.abs(table) < LARGEST
    scaled = np.rint(np.abs(np.where(known, table, 0)) * _POWERS[decimals]).astype(np.int64)
    widths = np.maximum(np.searchsorted(_POWERS, scaled.max(axis=0), "right"), decimals + 1)
    widths *= known.any(axis=0)

    # Every cell is laid out at its column's full width, and the bytes it does not need are masked out.
    template = bytearray(prefix)
    signs: list[int] = []
    points: list[int] = []
    places: list[int] = []
    columns: list[int] = []
    exponents: list[int] = []
    for column, (width, after) in enumerate(zip(widths.tolist(), decimals.tolist(), strict=True)):
        signs.append(len(template) + 1)
        first, point = len(template) + 2, len(template) + 2 + max(width - after, 0)
        points.append(point)
        template += bytes([_COMMA, _MINUS, *[_ZERO] * (point - first), _POINT])
        if width:
            template += bytes([_ZERO] * after)
            places += [*range(first, point), *range(point + 1, point + 1 + after)]
            columns += [column] * width
            exponents += range(width - 1, -1, -1)
    template += b"\n"

    text = np.tile(np.frombuffer(template, np.uint8)[:, None], len(table))
    kept = np.ones(text.shape, bool)
    leading = scaled.T[columns] // _POWERS[exponents, None]
    text[places] = leading % 10 + _ZERO
    is_needed = np.array(exponents, np.int64) <= decimals[columns]
    kept[places] = known.T[columns] & ((leading > 0) | is_needed[:, None])
    kept[signs] = (known & (table < 0) & (scaled > 0)).T
    kept[points] = (known & (decimals > 0)).T
    return text.T[kept.T].tobytes()
