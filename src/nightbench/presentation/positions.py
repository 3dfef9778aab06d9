"""Where the values of a parameter, such as 4Ki or bf16, go on an axis."""

import math
import re
from collections.abc import Sequence

from nightbench.presentation.wording import naturally

_AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)(m|[kKMGTP]i?)?B?")
_FACTORS = {None: 1.0, "m": 1e-3, "k": 1e3, "ki": 1024.0} | {
    letter + suffix: base**power
    for power, letter in enumerate("KMGTP", 1)
    for suffix, base in (("", 1000.0), ("i", 1024.0))
}


def amount_of(text: str) -> float | None:
    found = _AMOUNT.fullmatch(text) if len(text) < 30 else None
    return float(found[1]) * _FACTORS[found[2]] if found else None


def positions_of(texts: Sequence[str]) -> tuple[dict[str, float], str]:
    """Where each value goes, from left to right, and on what kind of scale."""
    amounts = {text: amount for text in texts if (amount := amount_of(text)) is not None}
    if len(set(amounts.values())) < len(set(texts)):
        return {text: float(place) for place, text in enumerate(sorted(set(texts), key=in_order))}, "names"
    amounts = dict(sorted(amounts.items(), key=lambda entry: entry[1]))
    ordered = list(amounts.values())
    if len(ordered) > 2 and ordered[0] > 0 and ordered[-1] - ordered[-2] >= 2 * (ordered[1] - ordered[0]):
        return {text: math.log2(amount) for text, amount in amounts.items()}, "log"
    return amounts, "linear"


def in_order(name: str) -> list[tuple[float, str]]:
    """A sort key for a value, or for settings such as `rate=0.5, size=4Ki`, that goes by their amounts."""
    amounts = ((amount_of(word), word) for word in re.split(r"=|, ", name))
    return [(math.inf if amount is None else amount, naturally(word)) for amount, word in amounts]
