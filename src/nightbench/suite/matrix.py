"""From a benchmark's matrix to its combinations of values."""

import itertools
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from nightbench.suite.section import Section, at_key
from nightbench.suite.values import UNIT_SCALES, Many, Text, VariableName, listed, quantity, suggestion

MAX_CASES = 10_000

Params = dict[str, str]

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_COMPARISON = re.compile(rf"\s*\$?(\w+)\s*({'|'.join(_OPERATORS)})\s*\$?(\w+)\s*")


class Range(Section):
    """Values from `base` up to `max`, printed in the unit of `base`."""

    base: Text
    step: Text | None = None
    """Added each time."""
    factor: Text | None = None
    """Multiplied each time."""
    max: Text

    def values(self) -> list[str]:
        base, unit = quantity(self.base)
        last = _in_unit(self.max, unit)
        if (self.step is None) == (self.factor is None):
            raise ValueError("a range needs either step or factor, such as {base: 1, factor: 2, max: 64}")
        step = _in_unit(self.step, unit) if self.step else Decimal(0)
        factor = _in_unit(self.factor, "") if self.factor else Decimal(1)
        if base * factor + step <= base or factor <= 0:
            raise ValueError(
                "this range never grows; use a step over 0, or a factor over 1 and a base over 0"
            )
        if last < base:
            raise ValueError(f"max ({self.max}) is below base ({self.base}); swap them")
        places = max(0, -int(base.as_tuple().exponent))
        found, value = list[str](), base
        while value <= last:
            if len(found) == MAX_CASES:
                raise ValueError(f"this range has more than {MAX_CASES:,} values; use a larger step")
            found.append(f"{value:.{max(places, -int(value.normalize().as_tuple().exponent))}f}{unit}")
            value = value * factor + step
        return found


def _in_unit(text: str, unit: str) -> Decimal:
    number, own = quantity(text)
    if own == unit:
        return number
    if own not in UNIT_SCALES or unit not in UNIT_SCALES:
        raise ValueError(f'cannot convert "{text}" to {unit or "a plain number"}; use one unit throughout')
    return number * UNIT_SCALES[own] / UNIT_SCALES[unit]


def _axis(given: Any) -> Any:
    if isinstance(given, dict):
        return Range.model_validate(given).values()
    seen: set[str] = set()
    for value in listed(given):
        if isinstance(value, str):
            if value in seen:
                raise ValueError(f'"{value}" is listed twice; remove one, and use repeats to measure again')
            seen.add(value)
    return listed(given)


def _exclusion(given: Any) -> Any:
    if not isinstance(given, str):
        return {"values": given}
    match = _COMPARISON.fullmatch(given)
    if not match:
        raise ValueError(
            f'"{given}" is neither values such as {{size: 2048}} nor a test such as "low > high"'
        )
    return {"comparison": match.groups()}


class Exclusion(Section):
    values: dict[str, Many[Text]] = Field(default_factory=dict)
    comparison: tuple[str, str, str] | None = None

    def matches(self, params: Params) -> bool:
        if self.comparison is None:
            return all(params.get(name) in values for name, values in self.values.items())
        left, sign, right = self.comparison
        if sign in ("==", "!="):
            return _OPERATORS[sign](params[left], params[right])
        number, unit = quantity(params[left])
        return _OPERATORS[sign](number, _in_unit(params[right], unit))


Axis = Annotated[
    tuple[Text, ...],
    Field(min_length=1),
    BeforeValidator(_axis, json_schema_input_type=list[Text] | Range | Text),
]


class MatrixKeys(Section):
    """The keys of a benchmark that decide its cases."""

    matrix: dict[VariableName, Axis] = Field(default_factory=dict)
    """Parameters and their values. Each combination is a case."""
    exclude: Many[
        Annotated[Exclusion, BeforeValidator(_exclusion, json_schema_input_type=dict[str, Many[Text]] | str)]
    ] = ()
    """Combinations to leave out: by their values, or by a test of two parameters such as "low > high"."""
    include: Many[dict[VariableName, Text]] = ()
    """Further combinations, given whole."""
    sweep: Literal["grid", "one-at-a-time"] = "grid"
    """Every combination, or one axis at a time from the first value of each."""

    @model_validator(mode="after")
    def _refer_to_the_matrix(self, info: ValidationInfo) -> Self:
        for rule in self.exclude:
            if not rule.values and not rule.comparison:
                raise at_key("exclude", "an empty entry would exclude every case; remove it")
            for name in rule.comparison[::2] if rule.comparison else rule.values:
                if name not in self.matrix:
                    raise at_key(
                        "exclude", f'exclude names "{name}", not in matrix; {suggestion(name, self.matrix)}'
                    )
                for value in rule.values.get(name, ()):
                    # An overridden variable may take a value out of the matrix, and that is no mistake.
                    if value not in self.matrix[name] and not (info.context or {}).get("overridden"):
                        hint = suggestion(value, self.matrix[name])
                        raise at_key(
                            "exclude", f'exclude has {name}: "{value}", which {name} never is; {hint}'
                        )
        for params in self.include:
            if missing := [name for name in self.matrix if name not in params]:
                raise at_key("include", f'an entry of include has no "{missing[0]}"; give every matrix key')
        return self

    def parameter_names(self) -> list[str]:
        return list(dict.fromkeys(itertools.chain(self.matrix, *self.include)))

    def upper_count(self) -> int:
        """How many combinations there are before `exclude`, without making them."""
        sizes = [len(values) for values in self.matrix.values()]
        grid = math.prod(sizes) if self.sweep == "grid" else 1 + sum(sizes) - len(sizes)
        return (grid if self.matrix or not self.include else 0) + len(self.include)

    def combinations(self) -> list[Params]:
        if self.sweep == "grid":
            made = [
                dict(zip(self.matrix, row, strict=True)) for row in itertools.product(*self.matrix.values())
            ]
        else:
            first = {name: values[0] for name, values in self.matrix.items()}
            made = [first, *(first | {name: v} for name, values in self.matrix.items() for v in values[1:])]
        kept = [p for p in made if (p or not self.include) and not any(r.matches(p) for r in self.exclude)]
        return list({frozenset(params.items()): params for params in [*kept, *self.include]}.values())
