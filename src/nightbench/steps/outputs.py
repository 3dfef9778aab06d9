"""Reads one repeat's raw output into measurements."""

import glob
from collections.abc import Iterator, Sequence
from functools import partial

from nightbench import readers
from nightbench.agent.secrets import MASKED_FOLDER
from nightbench.errors import ReadError
from nightbench.readers import Measurement, Reading
from nightbench.run.executions import SAMPLES_FILE, Execution
from nightbench.run.record import Run
from nightbench.steps.masks import read_masked
from nightbench.steps.planning import telemetry_setting
from nightbench.steps.reported import ReportedRepeat
from nightbench.suite.cases import Case
from nightbench.suite.metrics import Results
from nightbench.telemetry.reading import read_case_samples
from nightbench.telemetry.records import Summary
from nightbench.telemetry.samples import Samples
from nightbench.telemetry.summary import summarise


class NoResults(ReadError):
    """Nothing was written, as opposed to something unreadable."""


class Outputs:
    """The files of one execution, with its benchmark, which says how to read them."""

    def __init__(self, run: Run, execution: Execution, case: Case) -> None:
        self.run_folder, self.folder, self._sizes = run.folder, execution.folder, execution.files
        self.spec, self._clock_mhz = case.spec, telemetry_setting(run.suite, case, "expected_clock_mhz")
        try:
            self.samples = read_case_samples(self.read(SAMPLES_FILE)) if self.has(SAMPLES_FILE) else Samples()
        except (ReadError, FileNotFoundError):  # pruned, or not the file that nightbench wrote
            self.samples = Samples()

    def summary(self, repeats: Sequence[ReportedRepeat], samples: Samples) -> Summary:
        spans, marked = (
            [span for repeat in repeats for span in repeat.spans()],
            all(r.windows for r in repeats),
        )
        return summarise(samples, spans, marked=marked, expected_clock_mhz=self._clock_mhz)

    def has(self, name: str) -> bool:
        return name in self._sizes

    def is_masked(self, name: str) -> bool:
        return self.has(f"{MASKED_FOLDER}/{name}")

    def read(self, name: str, repeat: ReportedRepeat | None = None) -> bytes:
        if repeat and name in repeat.cut:
            readers.check_size(readers.MAX_BYTES + 1)
        readers.check_size(self._sizes.get(name, 0) if repeat else 0)
        return self.run_folder.read(f"{self.folder}/{name}") if self.has(name) else b""

    def reading(self, names: Sequence[str], repeat: ReportedRepeat, source: Results) -> Reading:
        """Of these files as one text."""
        data = b"\n".join(self.read(name, repeat) for name in names)
        read = partial(readers.read, options=source, declared=list(self.spec.metrics))
        return read_masked(data, read, self.spec.metrics) if any(map(self.is_masked, names)) else read(data)

    def results_name(self, repeat: ReportedRepeat) -> str | None:
        names = (f"{repeat.name}.results.{suffix}" for suffix in ("csv", "txt", "jsonl"))
        return next(filter(self.has, names), None)


def read_repeat(outputs: Outputs, repeat: ReportedRepeat) -> Reading:
    readings = [
        reading for source in outputs.spec.result_sources() for reading in _readings(outputs, repeat, source)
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
        tuple(merged.values()),
        columns,
        "; ".join(r.failure for r in readings if r.failure) or None,
        tuple(gap for reading in readings for gap in reading.gaps),
        tuple(note for reading in readings for note in reading.notes),
    )


def _readings(outputs: Outputs, repeat: ReportedRepeat, source: Results) -> Iterator[Reading]:
    if source.uses_results_variable():
        name = outputs.results_name(repeat)
        if name is None:
            raise NoResults("the command wrote nothing to $NIGHTBENCH_RESULTS")
        yield outputs.reading([name], repeat, source)
    elif source.file is None:
        yield _from_output(outputs, repeat, source)
    else:
        # Released agents list a file once for each entry that names it.
        files = {file.kept or file.name: file for file in repeat.files if file.pattern == source.file}
        if not files:
            raise NoResults(f"the command left no file {source.file}")
        for file in files.values():
            try:
                readers.check_size(file.bytes)
                if file.kept is None:
                    raise ReadError("the agent could not read it; make it readable for the target's user")
                reading = outputs.reading([file.kept], repeat, source)
            except ReadError as error:
                raise ReadError(f"{file.name}: {error}") from None
            yield reading.labelled({"file": file.name}) if _is_label(source, file.name) else reading


def _is_label(source: Results, name: str) -> bool:
    return source.label_files and glob.has_magic(source.file or "") and name != source.file


def _from_output(outputs: Outputs, repeat: ReportedRepeat, source: Results) -> Reading:
    """Standard output alone comes first, since a tool's log on standard error can spoil its JSON."""
    out, err = f"{repeat.name}.stdout.log", f"{repeat.name}.stderr.log"
    choices = [[out, err]] if source.format == "regex" or not outputs.has(out) else [[out], [out, err]]
    if results := outputs.results_name(repeat):
        choices.append([results])
    errors = []
    for names in dict.fromkeys(tuple(filter(outputs.has, choice)) for choice in choices):
        try:
            return outputs.reading(names, repeat, source)
        except ReadError as error:
            errors.append(error)
    raise errors[-1]
