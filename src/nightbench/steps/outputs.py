"""Reads one repeat's raw output into measurements."""

import glob
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nightbench import readers
from nightbench.errors import ReadError
from nightbench.readers import Measurement, Reading
from nightbench.run.folder import RunFolder
from nightbench.steps.reported import ReportedRepeat
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.metrics import Results


class NoResults(ReadError):
    """Nothing was written, as opposed to something unreadable."""


class Outputs:
    """The files of one execution."""

    def __init__(self, run_folder: RunFolder, folder: str, sizes: Mapping[str, int]) -> None:
        self.run_folder, self.folder, self._sizes = run_folder, folder, sizes

    def has(self, name: str) -> bool:
        return name in self._sizes

    def read(self, name: str, repeat: ReportedRepeat | None = None) -> bytes:
        if repeat and name in repeat.cut:
            readers.check_size(readers.MAX_BYTES + 1)
        readers.check_size(self._sizes.get(name, 0) if repeat else 0)
        return self.run_folder.read(f"{self.folder}/{name}") if self.has(name) else b""

    def results_name(self, repeat: ReportedRepeat) -> str | None:
        names = (f"{repeat.name}.results.{suffix}" for suffix in ("csv", "txt", "jsonl"))
        return next(filter(self.has, names), None)


def read_repeat(outputs: Outputs, repeat: ReportedRepeat, spec: Benchmark) -> Reading:
    readings = [
        reading for source in spec.result_sources() for reading in _readings(outputs, repeat, source, spec)
    ]
    if len(readings) == 1:
        return readings[0]
    merged: dict[tuple[str, frozenset[tuple[str, str]]], Measurement] = {}
    for each in (each for reading in readings for each in reading.measurements):
        if merged.setdefault((each.metric, frozenset(each.labels.items())), each) is not each:
            raise ReadError(
                f'two results give "{each.metric}" with the same labels; '
                "give each entry its own, as in labels: {phase: prefill}"
            )
    if len(merged) > readers.MAX_SERIES:
        raise ReadError(f"the results hold more than {readers.MAX_SERIES:,} series together; report fewer")
    columns = tuple(dict.fromkeys(name for reading in readings for name in reading.columns))
    return Reading(
        tuple(merged.values()), columns, "; ".join(r.failure for r in readings if r.failure) or None
    )


def _readings(
    outputs: Outputs, repeat: ReportedRepeat, source: Results, spec: Benchmark
) -> Iterator[Reading]:
    declared = list(spec.metrics)
    if source.uses_results_variable():
        name = outputs.results_name(repeat)
        if name is None:
            raise NoResults("the command wrote nothing to $NIGHTBENCH_RESULTS")
        yield readers.read(outputs.read(name, repeat), source, declared)
    elif source.file is None:
        yield _from_output(outputs, repeat, source, declared)
    else:
        files = [file for file in repeat.files if file.pattern == source.file]
        if not files:
            raise NoResults(f"the command left no file {source.file}")
        for file in files:
            try:
                readers.check_size(file.bytes)
                reading = readers.read(outputs.read(file.kept or "", repeat), source, declared)
            except ReadError as error:
                raise ReadError(f"{file.name}: {error}") from None
            yield _labelled(reading, file.name) if _is_label(source, file.name) else reading


def _is_label(source: Results, name: str) -> bool:
    return source.label_files and glob.has_magic(source.file or "") and name != source.file


def _labelled(reading: Reading, name: str) -> Reading:
    return replace(
        reading,
        measurements=tuple(replace(m, labels={"file": name, **m.labels}) for m in reading.measurements),
    )


def _from_output(outputs: Outputs, repeat: ReportedRepeat, source: Results, declared: list[str]) -> Reading:
    """Standard output alone comes first, since a tool's log on standard error can spoil its JSON."""
    out, err = f"{repeat.name}.stdout.log", f"{repeat.name}.stderr.log"
    choices = [[out, err]] if source.format == "regex" or not outputs.has(out) else [[out], [out, err]]
    if results := outputs.results_name(repeat):
        choices.append([results])
    errors = []
    for names in dict.fromkeys(tuple(filter(outputs.has, choice)) for choice in choices):
        try:
            return readers.read(b"\n".join(outputs.read(name, repeat) for name in names), source, declared)
        except ReadError as error:
            errors.append(error)
    raise errors[-1]
