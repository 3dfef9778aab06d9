"""A gate's verdict in words, for the terminal and for a pull request."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import get_args

from nightbench.presentation.tables import escaped, markdown_table, with_code
from nightbench.presentation.wording import counted, duration, percent, quantity, share
from nightbench.run.gates import Gate, GateSeries, GateVerdict, Terms, Version
from nightbench.run.profiles import FLAME_GRAPH_FILE
from nightbench.suite.identity import metric_name, site_name
from nightbench.verdict.cause import short

HEADER = ("verdict", "case", "on", "metric", "base", "head", "change", "interval", "pairs")
RIGHT_ALIGNED = ("base", "head", "change", "pairs")
_MOST_NOTES = 20
# GitHub takes a comment of 65,536 characters.
_MOST_CHARACTERS = 40_000


def headline(gate: Gate) -> str:
    """For example "failed: 1 slower, 9 same"."""
    return headline_of(gate.verdict, gate.exit_code, (each.verdict for each in gate.series))


def headline_of(whole: GateVerdict, exit_code: int, verdicts: Iterable[GateVerdict]) -> str:
    counts = Counter(verdicts)
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(GateVerdict) if counts[verdict])
    passed = "undecided" if whole == "undecided" else "passed"
    return f"{(passed, 'failed', 'nothing could be compared')[exit_code]}: {listed or 'no case ran'}"


def sides(terms: Terms) -> str:
    """Only what differs between them, unless nothing does."""
    base, head = terms.base, terms.head

    def named(one: Version, other: Version) -> str:
        values = [
            f"{name}={value}" for name, value in one.variables.items() if value != other.variables.get(name)
        ]
        if one.revision and (one.revision != other.revision or not values):
            is_hash = not one.ref or one.revision.startswith(one.ref)
            values.insert(0, short(one.revision) if is_hash else f"{one.ref} ({short(one.revision)})")
        return ", ".join(values) or "the suite as it is"

    return f"{named(head, base)} against {named(base, head)}"


def method(gate: Gate) -> str:
    return (
        f"Measured {sides(gate.terms)}, in turn, for {duration(gate.duration_s)}. "
        f'"same" rules out a slowdown of {share(gate.terms.margin)}.'
    )


def row(each: GateSeries) -> tuple[str, ...]:
    low, high = (("?" if size is None else percent(size)) for size in (each.size_low, each.size_high))
    return (
        each.verdict,
        each.case,
        site_name(each.target, each.host),
        _metric(each),
        *("" if value is None else quantity(value, each.unit) for value in (each.base, each.head)),
        "" if each.size is None else percent(each.size),
        "" if low == high == "?" else f"{low} to {high}",
        str(each.pairs),
    )


def notes(gate: Gate) -> list[str]:
    """Series with the same note share a line."""
    noted: dict[str, list[GateSeries]] = {}
    for each in (each for each in gate.series if each.note):
        noted.setdefault(each.note or "", []).append(each)
    lines = []
    for note, (first, *others) in noted.items():
        name = f"{_metric(first)} of {first.case}" if first.metric else first.case
        lines.append(f"{name}{f', and {len(others)} more' if others else ''}: {note}")
    more = [f"{counted(len(lines) - _MOST_NOTES, 'more note')} in gate.json."] if lines[_MOST_NOTES:] else []
    return [*lines[:_MOST_NOTES], *more, *gate.remarks]


def profiles(gate: Gate) -> list[str]:
    return [*map(str, gate.profiles), *_flame_graph(gate)]


def _flame_graph(gate: Gate) -> list[str]:
    is_drawn = any(each.graph for each in gate.profiles)
    return [f"The flame graph is {FLAME_GRAPH_FILE}, in the gate's folder."] * is_drawn


def as_markdown(gate: Gate) -> str:
    """Short enough for a comment. The series that did not move are folded away."""
    moved = [each for each in gate.series if each.verdict != "same"]
    same = [each for each in gate.series if each.verdict == "same"]
    has_sites = len({(each.target, each.host) for each in gate.series}) > 1
    parts = [f"### nightbench: {escaped(f'{gate.suite} {headline(gate)}')}", escaped(method(gate))]
    parts += [_table(moved, has_sites, _MOST_CHARACTERS // 2)] if moved else []
    if gate.profiles:
        lines = [f"- {escaped(each.title)}: {with_code(each.text)}" for each in gate.profiles]
        parts += ["\n".join(_within(lines, _MOST_CHARACTERS // 4)), *map(escaped, _flame_graph(gate))]
    if said := notes(gate):  # the invisible space keeps one that begins with "1." from being a list
        parts.append("\n".join(_within([f"- \u200b{escaped(note)}" for note in said], _MOST_CHARACTERS // 4)))
    if same:
        table = _table(same, has_sites, _MOST_CHARACTERS // 4)
        parts.append(f"<details><summary>{len(same):,} same</summary>\n\n{table}\n\n</details>")
    return "\n\n".join(parts) + "\n"


def _table(series: list[GateSeries], has_sites: bool, most: int) -> str:
    """A comment is narrow, so one site is not named in every row."""
    shown = [has_sites or title != "on" for title in HEADER]
    header, *rows = (list(compress(cells, shown)) for cells in (HEADER, *map(row, series)))
    return "\n".join(_within(markdown_table(header, rows, RIGHT_ALIGNED), most))


def _within(lines: list[str], most: int) -> list[str]:
    for count, text in enumerate(lines):
        most -= len(text) + 1
        if most < 0:
            return [*lines[:count], "", f"And {len(lines) - count:,} more, in gate.json."]
    return lines


def _metric(each: GateSeries) -> str:
    return metric_name(each.metric, json.dumps(each.labels, ensure_ascii=False)) if each.metric else ""
