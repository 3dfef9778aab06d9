"""Makes an execution's values fit to be compared: finite, in range and in one unit. Or it says why they are not."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nightbench.agent.reasons import Reason
from nightbench.agent.state import Unmeasured
from nightbench.run.executions import Execution, Outcome, Value
from nightbench.steps.values import GIVEN_ONCE
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.cases import Suite
from nightbench.suite.identity import metric_name
from nightbench.suite.metrics import declaration
from nightbench.suite.values import first_few
from nightbench.tabular.units import clash, converts, in_unit
from nightbench.verdict.limits import bounds_of

# Statistics square values and units scale them, and neither may overflow.
LARGEST = 1e100


def sound(execution: Execution, blank: Sequence[Value], spec: Benchmark, models: Sequence[str]) -> Execution:
    """`blank` stands for the cells that had no value at all. A case that has failed already keeps its reason."""
    check = _Check(execution, spec, models)
    try:
        values = check.values(blank)
    except Unmeasured as why:
        return execution.with_status("broken", why.code, why.reason, values=(), trended=False)
    return replace(execution, values=values, notes=(*execution.notes, *check.notes))


class _Check:
    def __init__(self, execution: Execution, spec: Benchmark, models: Sequence[str]) -> None:
        self._execution, self._spec, self._models = execution, spec, models
        self.notes: dict[str, None] = {}

    def values(self, blank: Sequence[Value]) -> tuple[Value, ...]:
        values = list(self._in_one_unit(self._execution.values))
        unusable = [each for each in values if _is_unusable(each)]
        if unusable:
            self._refuse_unusable(unusable)
            # All its repeats go, since the median of the others would hide the worst.
            gone = {(each.metric, each.labels) for each in unusable}
            values = [each for each in values if (each.metric, each.labels) not in gone]
        self._note_gaps(replace(self._execution, values=tuple(values)), blank)
        return tuple(values)

    def _is_limited(self, value: Value) -> bool:
        return any(bounds_of(value, self._execution, self._spec.metrics, self._models))

    def _refuse(self, code: str, reason: str) -> None:
        if self._execution.status == "passed":
            raise Unmeasured(code, reason)
        self.notes[reason] = None

    def _in_one_unit(self, values: Iterable[Value]) -> Iterator[Value]:
        first: dict[tuple[str, str], Value] = {}
        for value in values:
            declared = declaration(self._spec.metrics, value.metric)
            if _is_unusable(value):
                yield value
                continue
            if declared and declared.unit:
                value = self._as_declared(value, declared.unit)
            earlier = first.setdefault((value.metric, value.labels), value)
            if value.unit == earlier.unit:
                yield value
            elif value.unit and earlier.unit and converts(value.unit, earlier.unit):
                if self._is_limited(value):
                    self.notes[
                        f"{value.metric} came in {earlier.unit} and in {value.unit}, and its limit is taken to be "
                        f"in {earlier.unit}; declare its unit"
                    ] = None
                yield _converted(value, earlier.unit)
            else:
                self._refuse(
                    Reason.WRONG_UNIT,
                    f"{metric_name(value.metric, value.labels)} is in {earlier.unit or 'no unit'} in repeat "
                    f"{earlier.repeat}, and in {value.unit or 'no unit'} in repeat {value.repeat}; print one unit",
                )

    def _as_declared(self, value: Value, unit: str) -> Value:
        if not value.unit or converts(value.unit, unit):
            return _converted(value, unit)
        said = f'{value.metric} is given in "{value.unit}" but declared in "{unit}"'
        if clash(value.unit, unit):
            self._refuse(Reason.WRONG_UNIT, f"{said}, which measures something else; correct one of them")
        else:
            held = ", and held to its limit as it is" if self._is_limited(value) else ""
            self.notes[
                f'{said}, and no conversion is known. It is kept in "{value.unit}"{held}; declare that unit'
            ] = None
        return value

    def _refuse_unusable(self, unusable: Sequence[Value]) -> None:
        def said(values: Iterable[Value]) -> str:
            firsts = {(each.metric, each.labels): each for each in reversed(list(values))}
            return first_few([_described(each) for each in reversed(firsts.values())])

        if needed := [v for v in unusable if v.metric in self._spec.metrics or self._is_limited(v)]:
            self._refuse(Reason.MISSING_METRIC, f"{said(needed)}; see the command's output for the cause")
        else:
            self.notes[f"not stored: {said(unusable)}"] = None

    def _note_gaps(self, execution: Execution, blank: Sequence[Value]) -> None:
        series, repeats = execution.by_series(), len({each.repeat for each in execution.values})
        unchecked = {
            metric_name(each.metric, each.labels): None
            for each in blank
            if (each.metric, each.labels) not in series and self._is_limited(each)
        }
        if unchecked:
            self.notes[f"no value, so no limit was checked, for {first_few(list(unchecked))}"] = None
        partial = [
            f"{metric_name(*key)} in {len(values)}"
            for key, values in series.items()
            if len(values) < repeats and values[0].judged and key[0] not in GIVEN_ONCE
        ]
        if partial:
            self.notes[f"given in fewer than the {repeats} repeats: {first_few(partial)}"] = None


def _is_unusable(value: Value) -> bool:
    return math.isnan(value.value) or abs(value.value) > LARGEST


def _described(value: Value) -> str:
    beyond = f", beyond the limit of {LARGEST:g}" if math.isfinite(value.value) else ""
    return f"{metric_name(value.metric, value.labels)} is {value.value:g} in repeat {value.repeat}{beyond}"


def _converted(value: Value, unit: str) -> Value:
    """Its own unit must convert, or be missing."""
    number = in_unit(value.value, value.unit, unit)
    assert number is not None
    return value._replace(value=number, unit=unit)


def joined(parts: Sequence[Outcome], suite: Suite | None = None) -> Outcome:
    """The outcomes of several targets as one, with each metric of a benchmark in the first unit that it came in.

    A tool may pick its unit by the size of the number, while attempts, hosts and cases are compared as numbers.
    With `suite`, a note says where that shows a number in another unit than its limit was held against.
    """
    units: dict[tuple[str, str], list[str]] = {}
    metrics = {case.benchmark: case.spec.metrics for case in suite.cases} if suite else {}

    def unified(benchmark: str, value: Value) -> Value:
        known = units.setdefault((benchmark, value.metric), [])
        if not value.unit or value.unit in known:
            return value
        if unit := next((each for each in known if converts(value.unit, each)), None):
            return _converted(value, unit)
        known.append(value.unit)
        return value

    def settled(each: Execution) -> Execution:
        values, notes = tuple(unified(each.benchmark, value) for value in each.values), dict[str, None]()
        for old, new in zip(each.values, values, strict=True):
            declared = old.unit != new.unit and declaration(metrics.get(each.benchmark, {}), old.metric)
            if declared and (declared.is_bounded() or declared.limits):
                said = f"{old.metric} is shown in {new.unit}, but its limit was held against the number in {old.unit}"
                notes[f"{said}; declare its unit"] = None
        return replace(each, values=values, notes=(*each.notes, *notes))

    executions = tuple(settled(each) for part in parts for each in part.executions)
    return Outcome(executions, {key: machine for part in parts for key, machine in part.hardware.items()})
