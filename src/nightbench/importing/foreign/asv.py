"""The results folder of asv (airspeed velocity), in its formats 1 and 2."""

import hashlib
import itertools
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from nightbench.agent.reasons import Reason
from nightbench.errors import ReadError
from nightbench.importing.columns import Options
from nightbench.importing.foreign.cases import suite_name, with_environment
from nightbench.importing.foreign.documents import document_in, moment_of
from nightbench.importing.foreign.notes import Notes
from nightbench.importing.sources import Source, naming, read_text
from nightbench.readers.documents import Record, label, record
from nightbench.run.executions import Execution, Machine, Outcome, Value, labels_text, median
from nightbench.run.record import RunRecord
from nightbench.tabular.numbers import number
from nightbench.tabular.units import Better

NAME = "asv's results"
FLAGS: tuple[str, ...] = ()

_BENCHMARKS, _MACHINE, _SETTINGS = "benchmarks.json", "machine.json", "asv.conf.json"
_RESULT_KEYS = ("commit_hash", "results", "requirements")
# By how a function's name starts, which is how asv tells them. Any other tracks a number of its own.
_KINDS: dict[str, tuple[str, str, Better]] = {
    r"time(raw)?_|Time(raw)?[A-Z_]": ("time", "s", "lower"),
    r"mem_|Mem[A-Z_]": ("memory", "B", "lower"),
    r"peakmem_|PeakMem[A-Z_]": ("peak_memory", "B", "lower"),
}
_TYPES = {"time": "time_", "memory": "mem_", "peakmemory": "peakmem_", "track": "track_"}
_QUOTED = re.compile(r"""u?'([^'\\]+)'|u?"([^"\\]+)\"""")
_DIGEST = re.compile(r"[0-9a-f]{64}")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")


def recognises(source: Source, options: Options) -> bool:
    """The two files that describe results count too, so that `results/*/*.json` can be given."""
    text = source.text()
    keys = {_BENCHMARKS: ("param_names",), _MACHINE: ("machine",)}.get(source.path.name, _RESULT_KEYS)
    is_json = re.match(r'\s*\{\s*"(?!nightbench_export")', text)
    return bool(is_json) and all(f'"{key}"' in text for key in keys)


def files_in(folder: Path) -> list[Path]:
    """Of a project's folder, its results folder, or one machine's."""
    for each in (folder, folder / (_setting(folder, "results_dir") or "results"), folder / ".asv/results"):
        if (each / _MACHINE).is_file():
            return sorted(each.glob("*.json"))
        if any(each.glob(f"*/{_MACHINE}")):
            return sorted(each.glob("*/*.json"))
    return []


def read(sources: Sequence[Source], options: Options, notes: Notes) -> list[RunRecord]:
    projects: dict[Path, _Project] = {}
    for source in sources:
        if source.path.name in (_BENCHMARKS, _MACHINE):
            continue
        folder = Path(os.path.abspath(source.path)).parent.parent
        if folder not in projects:
            notes.add("Confidence intervals, quartiles, durations and profiles are not imported")
            projects[folder] = _Project(folder, bool(options.fit.suite), notes)
        with naming(source.path):
            projects[folder].add(document_in(source.text()), source.path)
    commits: dict[tuple[str, str], list[RunRecord]] = {}
    for part in (part for project in projects.values() for part in project.parts):
        commits.setdefault((options.fit.name or part.suite, part.run_id), []).append(part)
    runs = sorted(map(_joined, commits.values()), key=lambda run: (run.started_at, run.concluded().ended_at))
    for one, other in itertools.pairwise(runs):
        if one.started_at == other.started_at:
            pair = f"{str(one.revision)[:8]} and {str(other.revision)[:8]}"
            notes.add("Commits have the same date, so their order is not known", pair)
    return runs


def _joined(parts: list[RunRecord]) -> RunRecord:
    executions = tuple(each for part in parts for each in part.outcome.executions)
    hardware = {key: machine for part in parts for key, machine in part.outcome.hardware.items()}
    return replace(parts[0], outcome=Outcome(executions, hardware))


class _Project:
    def __init__(self, folder: Path, continued: bool, notes: Notes) -> None:
        """`continued` says that a suite's own runs go on from the present version of each benchmark."""
        self._continued, self._notes = continued, notes
        names = (_setting(each, "project") for each in (folder, *folder.parents[:2]))
        self._suite = suite_name(next(filter(None, names), ""), "asv")
        self._benchmarks: Record = {}
        self._cpus: dict[str, str] = {}
        self.parts: list[RunRecord] = []
        """One for each file: a commit on one machine, in one environment."""
        if (path := folder / _BENCHMARKS).is_file():
            with naming(path):
                self._benchmarks = document_in(read_text(path))

    def add(self, data: Record, path: Path) -> None:
        if not all(key in data for key in _RESULT_KEYS):
            self._notes.add("Files that hold no results are left out", str(path))
            return
        commit, at = label(data["commit_hash"]), moment_of(data.get("date"), "the commit's date")
        machine = self._machine(data, path)
        key = hashlib.sha256(json.dumps(machine.facts, sort_keys=True).encode()).hexdigest()[:16]
        environment = label(data.get("env_name")) or path.name.partition("-")[2].partition(".json")[0]
        base = Execution(machine.target, "", "", "", "passed", revision=commit, hardware=key, trended=True)
        executions = [e for name, row in _rows(data) for e in self._executions(base, name, row, environment)]
        if not executions:
            self._notes.add("Files that hold no results are left out", str(path))
            return
        outcome = Outcome(tuple(executions), {key: machine})
        self.parts.append(
            RunRecord(f"{at:%Y-%m-%d} {commit}", self._suite, at, revision=commit, outcome=outcome)
        )

    def _machine(self, data: Record, path: Path) -> Machine:
        said = {key: label(value) for key, value in record(data.get("params")).items() if value}
        name, cpu = said.get("machine", path.absolute().parent.name), said.get("cpu")
        threads = re.fullmatch("[0-9]{1,9}", said.get("num_cpu", ""))
        if cpu and self._cpus.setdefault(name, cpu) != cpu:
            self._notes.add("A machine's CPU changes, and its results stay in the same series", name)
        versions = {"python": data.get("python"), **record(data.get("requirements"))}
        facts = {
            "hostname": name,
            "cpu": {"model": cpu, "threads": threads and int(threads[0])},
            "os": said.get("os"),
            "versions": {key: label(value) for key, value in versions.items() if value},
        }
        return Machine(name, "", None, facts)

    def _executions(self, base: Execution, name: str, row: Record, environment: str) -> Iterator[Execution]:
        listed = record(self._benchmarks.get(name))
        if not listed:
            self._notes.add(
                f"{_BENCHMARKS} does not list these, so their parameters are param1 and so on", name
            )
        results = row.get("result")
        # After a failed build, the file may not say which combinations would have run.
        axes = row.get("params") or (listed.get("params") if results is None else None) or []
        combinations = _combinations(json.dumps([axes, listed.get("param_names")]))
        results = [None] * len(combinations) if results is None else results
        if combinations and not isinstance(results, list):
            results = [results]
        if not combinations or len(results) != len(combinations):
            raise ReadError(f"the results of {name} do not match its parameters; restore or remove the file")
        samples = dict(enumerate(row["samples"])) if isinstance(row.get("samples"), list) else {}
        kind, started_at = self._kind(name, label(row.get("version")), listed), _started(name, row)
        for at, (own, result) in enumerate(zip(combinations, results, strict=True)):
            case = replace(
                base, benchmark=name, params=with_environment(own, environment), started_at=started_at
            )
            yield self._concluded(case, kind, result, samples.get(at))

    def _kind(self, name: str, version: str, listed: Record) -> Value:
        """What each value of a benchmark is. asv compares no results of different versions of its code."""
        is_present = version in ("", label(listed.get("version")))
        if listed and not is_present:
            self._notes.add("Results of a benchmark's earlier code are kept apart by the label version", name)
        short = version[:12] if _DIGEST.fullmatch(version) else version
        labels = labels_text({} if not version or (is_present and self._continued) else {"version": short})
        start = _TYPES.get(label(listed.get("type"))) or name.rpartition(".")[2]
        for pattern, (metric, unit, better) in _KINDS.items():
            if re.match(pattern, start):
                return Value(1, metric, labels, 0, unit, better)
        tracked = label(listed.get("unit")) if is_present else ""
        return Value(1, "value", labels, 0, None if tracked in ("", "unit") else tracked)

    def _concluded(self, case: Execution, kind: Value, result: object, samples: object) -> Execution:
        value = number(int(result) if isinstance(result, bool) else result)
        if value is not None:
            repeats = [n for n in map(number, samples) if n is not None] if isinstance(samples, list) else []
            if repeats and not math.isclose(median(repeats), value, rel_tol=1e-9):
                self._notes.add("Samples whose median is not the result are left out", case.benchmark)
                repeats = []
            values = (
                Value(n, kind.metric, kind.labels, each, *kind[4:])
                for n, each in enumerate(repeats or [value], 1)
            )
            return replace(case, values=tuple(values))
        if isinstance(result, float) and math.isnan(result):
            self._notes.add("Results that asv skipped are skipped cases", case.benchmark)
            return case.with_status("skipped", Reason.IMPORTED, "asv skipped it", trended=False)
        self._notes.add("Results that failed or are no finite number are broken cases", case.benchmark)
        reason = "it or its build failed in asv" if result is None else "asv's result is no finite number"
        return case.with_status("broken", Reason.IMPORTED, reason, trended=False)


def _rows(data: Record) -> Iterator[tuple[str, Record]]:
    """Each benchmark's results, under the names of format 2."""
    version, columns, results = number(data.get("version")), data.get("result_columns"), data["results"]
    if version not in (1, 2):
        raise ReadError(
            f'its "version" is {label(data.get("version")) or "missing"}, and only asv\'s formats 1 and 2 are known; '
            "upgrade nightbench, or restore the file"
        )
    if not isinstance(results, dict):
        raise ReadError('"results" does not name benchmarks; restore or remove the file')
    for name, row in results.items():
        if version == 1:
            own = row if isinstance(row, dict) and "result" in row else {"result": row}
            versions, starts = record(data.get("benchmark_version")), record(data.get("started_at"))
            yield name, {**own, "version": versions.get(name), "started_at": starts.get(name)}
        elif isinstance(columns, list) and "result" in columns and isinstance(row, list):
            yield (
                name,
                dict(zip(map(label, columns), row, strict=False)),
            )  # asv drops the empty cells at the end.
        else:
            raise ReadError(
                f'the results of {name} do not match "result_columns"; restore or remove the file'
            )


def _started(name: str, row: Record) -> datetime | None:
    given = row.get("started_at")
    return moment_of(given, f"the start of {name}") if given else None


@lru_cache(maxsize=4096)
def _combinations(described: str) -> list[dict[str, str]]:
    """In the order of asv's results; none if the axes are no lists. It takes JSON so that it can be cached."""
    axes, names = json.loads(described)
    if not isinstance(axes, list) or not all(isinstance(axis, list) for axis in axes):
        return []
    keys = list(map(label, names)) if isinstance(names, list) else []
    if not len(set(keys)) == len(keys) == len(axes):
        keys = [f"param{n + 1}" for n in range(len(axes))]
    return [dict(zip(keys, values, strict=True)) for values in itertools.product(*map(_spelled, axes))]


def _spelled(axis: list[object]) -> list[str]:
    """asv keeps each value as Python prints it: a string in quotes, an object with its address on that day."""
    printed = [_ADDRESS.sub("", label(value)) for value in axis]
    seen: Counter[str] = Counter()
    spelled = []
    for text in printed:
        match = _QUOTED.fullmatch(text)
        text = bare if match and (bare := match[1] or match[2]) not in printed else text
        seen[text] += 1
        spelled.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return spelled


def _setting(folder: Path, key: str) -> str | None:
    """The file is JSON with comments."""
    path = folder / _SETTINGS
    with naming(path):
        text = read_text(path) if path.is_file() else ""
    match = re.search(rf'^(?:(?!//).)*?"{key}"\s*:\s*"([^"]+)"', text, re.MULTILINE)
    return match[1] if match else None
