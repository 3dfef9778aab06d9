"""Each case's charts, tables and logs, within one budget for the report. Failing cases are served first."""

import csv
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from nightbench.errors import ReadError
from nightbench.presentation.wording import printable
from nightbench.report.telemetry_chart import draw_telemetry
from nightbench.run.executions import SAMPLES_FILE, Execution
from nightbench.run.folder import RunFolder
from nightbench.tabular.formulas import as_text
from nightbench.telemetry.reading import read_case_samples

# What Allure adds to the page to describe one attachment.
_OVERHEAD_BYTES = 600
_LEAST_SHARE_BYTES, _MOST_SHARE_BYTES = 4_000, 400_000
_LEAST_LOG_BYTES, _MOST_LOG_BYTES = 1_500, 64_000
_MOST_SAMPLES_BYTES = 50_000_000
_READERS = 16
_IMAGES = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg"}
# HTML and SVG from a target are shown as their source, since they could ask for things outside the report.
_TEXTS = ("log", "txt", "out", "err", "csv", "json", "jsonl", "yaml", "yml", "xml", "md", "html", "svg", "sh")


class Attachment(NamedTuple):
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Attached:
    attachments: Sequence[Attachment] = ()
    complete: bool = True
    """False if the budget kept something out."""

    @property
    def cost_bytes(self) -> int:
        return sum(len(each.content) + _OVERHEAD_BYTES for each in self.attachments)


def attach(
    folder: RunFolder,
    urgent: Sequence[Execution],
    others: Sequence[Execution],
    budget_bytes: int,
) -> Iterator[tuple[Execution, Attached]]:
    """Those of one kind get equal shares, and what one does not use goes to the next."""
    left = budget_bytes
    with ThreadPoolExecutor(_READERS) as pool:
        # Threads hide an object store's round trips, and would only slow a disk down.
        at_once, each_of = (1, map) if folder.local_path else (_READERS, pool.map)
        for cases, kept_back in ((urgent, budget_bytes // 5 if others else 0), (others, 0)):
            for first in range(0, len(cases), at_once):
                batch = cases[first : first + at_once]
                if left < _LEAST_SHARE_BYTES:
                    yield from ((each, Attached(complete=not (each.files or each.values))) for each in batch)
                    continue
                share = min(
                    max((left - kept_back) // (len(cases) - first), _LEAST_SHARE_BYTES), _MOST_SHARE_BYTES
                )
                for each, attached in zip(
                    batch, each_of(partial(_gather, folder, share), batch), strict=True
                ):
                    yield each, attached if attached.cost_bytes <= left else Attached(complete=False)
                    left -= attached.cost_bytes


def _gather(folder: RunFolder, share_bytes: int, each: Execution) -> Attached:
    """The chart is extra to the share: it cannot be cut, and its size is bounded."""
    found = []
    if each.values:
        found.append(Attachment("results.csv", "text/csv", _results(each, share_bytes // 2)))
    if chart := _chart(folder, each):
        found.append(Attachment("telemetry", "image/svg+xml", chart.encode()))
    left = share_bytes - sum(len(one.content) for one in found if one.media_type == "text/csv")
    names = _wanted(each)
    for place, name in enumerate(names):
        if left < _OVERHEAD_BYTES:
            return Attached(found, complete=False)
        size, path, kind = each.files[name], f"{each.folder}/{name}", name.rpartition(".")[2].lower()
        # Small files leave their part of the share to the large ones.
        claims = sum(
            min(each.files[later], _MOST_LOG_BYTES) + _OVERHEAD_BYTES for later in names[place:][:50]
        )
        room = max(_LEAST_LOG_BYTES, int(min(size, _MOST_LOG_BYTES) * min(1, left / claims)))
        try:
            if kind not in _IMAGES:
                found.append(Attachment(name, "text/plain", ends_of(folder, path, size, room).encode()))
            elif size <= left:
                found.append(Attachment(name, _IMAGES[kind], folder.read(path, 0, size)))
            else:
                continue
        except OSError:
            continue  # It was pruned.
        left -= len(found[-1].content) + _OVERHEAD_BYTES
    return Attached(found)


def _wanted(each: Execution) -> list[str]:
    """Most telling first: the last phase is the one that broke, and errors say more than output."""
    phases = {phase.name: place for place, phase in enumerate(each.phases) if phase.name != "teardown"}
    names = [
        name
        for name, size in each.files.items()
        if each.folder
        and size
        and name.rpartition(".")[2].lower() in (*_TEXTS, *_IMAGES)
        and name != "case.yaml"
        # What was read from these is in results.csv.
        and not (each.values and name.endswith(".results.csv"))
    ]
    return sorted(names, key=lambda n: ("/" in n, -phases.get(n.partition(".")[0], -1), "stderr" not in n, n))


def ends_of(folder: RunFolder, name: str, size: int, most_bytes: int) -> str:
    """Reads no more than it returns, and more of the end than of the start."""
    if size <= most_bytes:
        return _text(folder.read(name, 0, most_bytes))
    head, tail = folder.read(name, 0, most_bytes // 4), folder.read(name, size - most_bytes * 3 // 4, size)
    gap = f"[… {size - len(head) - len(tail):,} bytes are left out here; the run folder has them …]"
    return f"{_text(head)}\n{gap}\n{_text(tail)}"


def _text(raw: bytes) -> str:
    # A one-byte mark, so that a binary log does not grow to three times its share.
    return printable(raw.decode(errors="replace")).replace("\ufffd", "?")


def _results(each: Execution, most_bytes: int) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(("repeat", "metric", "labels", "value", "unit"))
    for place, v in enumerate(sorted(each.values, key=lambda value: not value.judged)):
        if table.tell() > min(most_bytes, _MOST_LOG_BYTES):
            writer.writerow(
                ("", f"{len(each.values) - place:,} more rows are in the run's results.csv", "", "", "")
            )
            break
        writer.writerow(
            (v.repeat, as_text(v.metric), v.labels * (v.labels != "{}"), v.value, as_text(v.unit))
        )
    return printable(table.getvalue()).encode()


def _chart(folder: RunFolder, each: Execution) -> str | None:
    if not each.folder or not 0 < each.files.get(SAMPLES_FILE, 0) <= _MOST_SAMPLES_BYTES:
        return None
    try:
        return draw_telemetry(each, read_case_samples(folder.read(f"{each.folder}/{SAMPLES_FILE}")))
    except (OSError, ReadError):
        return None
