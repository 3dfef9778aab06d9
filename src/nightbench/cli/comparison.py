"""A comparison as a table, Markdown or JSON."""

import json
from dataclasses import asdict

from nightbench.cli.summary import printable, text_table
from nightbench.presentation.comparisons import HEADER, RIGHT_ALIGNED, broken, ordered, remarks, row, summary
from nightbench.presentation.tables import escaped, markdown_table
from nightbench.verdict.sides import Compared

_BROKEN_KEYS = ("target", "host", "case", "status", "reason_code", "reason", "quarantined")


def as_table(compared: Compared, base: str, candidate: str) -> str:
    lines = text_table(HEADER, _rows(compared), RIGHT_ALIGNED)
    said = [*remarks(compared), *broken(compared), summary(compared, base, candidate)]
    return "\n".join([*lines, *map(printable, said)])


def as_markdown(compared: Compared, base: str, candidate: str) -> str:
    table = markdown_table(HEADER, _rows(compared), RIGHT_ALIGNED)
    listed = [f"- {escaped(each)}" for each in broken(compared)]
    parts = ([escaped(summary(compared, base, candidate))], listed, table, remarks(compared))
    return "\n\n".join("\n".join(part) for part in parts if part)


def as_json(compared: Compared, base: str, candidate: str) -> str:
    comparison = compared.comparison
    listed = [
        {
            **name._asdict(),
            "metric": name.metric or None,
            "labels": json.loads(name.labels),
            "unit": series and series.unit,
            "better": series and series.better,
            **asdict(comparison.series[name]),
            "note": compared.notes[name] or None,
        }
        for name, series in ordered(compared)
    ]
    speedup = comparison.speedup and {**asdict(comparison.speedup), "series": comparison.series_in_speedup}
    described = {"base": base, "candidate": candidate, "regressed": comparison.regressed, "speedup": speedup}
    newly = [{key: getattr(each, key) for key in _BROKEN_KEYS} for each in compared.broken]
    verdict = {"failed": compared.failed, "broken": newly, "remarks": remarks(compared)}
    return json.dumps({**described, **verdict, "series": listed}, indent=1)


def _rows(compared: Compared) -> list[tuple[str, ...]]:
    return [row(compared, name) for name, _ in ordered(compared)]
