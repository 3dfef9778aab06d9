"""fio 2 and 3, as text or JSON. Jobs that ran together under one name, as with `numjobs`, are added up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nightbench.errors import ReadError
from nightbench.readers.documents import Record, label, objects, record, records
from nightbench.readers.logs import NUMBER, first_line_with, percentile, sections
from nightbench.readers.reading import Collector, Metric
from nightbench.tabular.numbers import number
from nightbench.tabular.text import quote

_DIRECTIONS = ("read", "write", "trim")
_PERCENTILES = ("p50", "p95", "p99", "p99.9")
_WRONG_DATA = 84  # EILSEQ, which fio gives a job whose verification fails.

_JOB = r": \(groupid=(\d++), jobs=\d++\): err= *+(-?\d++)([^\n]{0,400}+)"
_SIDE = r"\n *+(read|write|trim) ?: ([^\n]{0,300}+)"
_IOPS = re.compile(rf"(?:IOPS|iops)= *+({NUMBER})([kKM]?)")
_BANDWIDTH = re.compile(rf"(?:BW|bw)= *+({NUMBER}) ?([kKMGT]?)(i?)B/s")
_MEAN = re.compile(rf"\n *+lat \(([num])sec\): min=[^,\n]*+, max=[^,\n]*+, avg= *+({NUMBER})")
_RANKS = re.compile(r"lat percentiles \(([num])sec\):((?:\n *+\|[^\n]*+)*+)")
_RANK = re.compile(r"[ |,](\d++\.\d++)th=\[ *+(\d++)\]")
_TO_US = {"n": 1e-3, "u": 1.0, "m": 1e3}


@dataclass
class _Side:
    """One job's reads, writes or trims."""

    iops: float
    bandwidth_mib_s: float
    mean_us: float | None
    percentiles_us: dict[str, float] = field(default_factory=dict)


# By job name, group and direction.
Report = dict[tuple[str, str, str], list[_Side]]


def read(text: str, found: Collector) -> None:
    wrong = first_line_with(text, "verify failed at", "verify: bad ")
    if wrong:
        found.fail(f"fio read back wrong data: {quote(wrong)}")
    for report in list(_json_reports(text, found)) or _text_reports(text, found):
        groups: dict[str, set[str]] = {}
        for job, group, _ in report:
            groups.setdefault(job, set()).add(group)
        for (job, group, direction), sides in report.items():
            _add(direction, sides, {"job": job} | ({"group": group} if len(groups[job]) > 1 else {}), found)


def _add(direction: str, sides: list[_Side], labels: dict[str, str], found: Collector) -> None:
    iops, bandwidth = sum(side.iops for side in sides), sum(side.bandwidth_mib_s for side in sides)
    found.add(Metric(f"{direction}_iops", "IOPS", "higher", True), iops, labels)
    found.add(Metric(f"{direction}_bandwidth", "MiB/s", "higher", True), bandwidth, labels)
    means = [side.mean_us * (side.iops / iops if iops else 1 / len(sides)) for side in sides if side.mean_us]
    found.add(Metric(f"{direction}_mean_latency", "us", "lower"), round(sum(means), 6) or None, labels)
    for rank in _PERCENTILES:
        # Percentiles cannot be added up, so the slowest job's stands for all.
        if values := [side.percentiles_us[rank] for side in sides if rank in side.percentiles_us]:
            found.add(Metric(f"{direction}_{rank}_latency", "us", "lower"), round(max(values), 6), labels)


def _check(job: str, error: float | None, detail: str, found: Collector) -> None:
    if error == _WRONG_DATA:
        found.fail(f"the fio job {quote(job)} failed its verification")
    elif error:
        raise ReadError(
            f"the fio job {quote(job)} ended with error {error:g} {quote(detail) if detail else ''}".strip()
        )


def _json_reports(text: str, found: Collector) -> Iterator[Report]:
    pending: Report | None = None
    last_start = last_elapsed = 0.0
    for document in objects(text, "fio version"):
        jobs = records(document.get("jobs")) or records(document.get("client_stats"))
        elapsed = max((number(job.get("elapsed")) or 0 for job in jobs), default=0)
        start = (number(document.get("timestamp")) or 0) - elapsed
        # With --status-interval a run is reported again and again, and only its last report is its result.
        if pending is not None and not (abs(start - last_start) <= 1 and elapsed >= last_elapsed > 0):
            yield pending
        pending, last_start, last_elapsed = {}, start, elapsed
        for job in jobs:
            name = label(job.get("jobname"))
            error = number(job.get("error"))
            _check(name, error, (error and first_line_with(text, r"\nfio: ")) or "", found)
            for direction in (*_DIRECTIONS, "mixed"):
                if side := _json_side(record(job.get(direction))):
                    pending.setdefault((name, label(job.get("groupid")), direction), []).append(side)
    if pending is not None:
        yield pending


def _json_side(side: Record) -> _Side | None:
    iops, kib_s = number(side.get("iops")), number(side.get("bw"))
    if iops is None or kib_s is None or not (iops or kib_s):
        return None
    suffix, to_us = ("_ns", 1e-3) if "lat_ns" in side else ("", 1.0)
    total, completion = record(side.get(f"lat{suffix}")), record(side.get(f"clat{suffix}"))
    ranks = record(completion.get("percentile") or total.get("percentile"))
    percentiles = {
        percentile(rank): value * to_us for rank in ranks if number(rank) and (value := number(ranks[rank]))
    }
    return _Side(iops, kib_s / 1024, (number(total.get("mean")) or 0) * to_us, percentiles)


def _text_reports(text: str, found: Collector) -> Iterator[Report]:
    for run in re.split(r"\nStarting \d++ (?:process|thread)", text):
        # By process too, so that a later report of the same job replaces an earlier one.
        latest: dict[tuple[str, str, str, str], _Side] = {}
        for start, body in sections(_JOB, run, 20_000):
            name = run[max(0, start.start() - 200) : start.start()].rpartition("\n")[2]
            detail, _, process = start[3].partition(": pid=")
            _check(name, number(start[2]), detail.strip(), found)
            for head, lines in sections(_SIDE, body):
                if side := _text_side(head[2], lines):
                    latest[name, start[1], head[1], process.partition(":")[0]] = side
        report: Report = {}
        for key, side in latest.items():
            report.setdefault(key[:3], []).append(side)
        yield report


def _text_side(head: str, lines: str) -> _Side | None:
    iops, bandwidth = _IOPS.search(head), _BANDWIDTH.search(head)
    if not iops or not bandwidth:
        return None
    # fio 2 wrote KB for 1024 bytes.
    base = 1024 if bandwidth[3] or bandwidth[0].startswith("bw") else 1000
    mean = _MEAN.search(lines)
    side = _Side(
        float(iops[1] + {"": "", "M": "e6"}.get(iops[2], "e3") if "e" not in iops[1].lower() else iops[1]),
        float(bandwidth[1]) * base ** " KMGT".index(bandwidth[2].upper() or " ") / 2**20,
        float(mean[2]) * _TO_US[mean[1]] if mean else None,
    )
    if ranks := _RANKS.search(lines.partition("fsync/fdatasync")[0]):
        for rank, value in _RANK.findall(ranks[2]):
            side.percentiles_us[percentile(rank)] = float(value) * _TO_US[ranks[1]]
    return side
