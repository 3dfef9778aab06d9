"""JSON and JSON Lines: every number, or those at the paths given."""

import statistics
from collections.abc import Iterator
from itertools import islice

from nightbench.errors import ReadError
from nightbench.readers.documents import Record, documents, label, records
from nightbench.readers.json_path import Step, children, follow, parse_path
from nightbench.readers.numbers import is_missing, is_moment, number, parse_cell
from nightbench.readers.options import ReaderOptions
from nightbench.readers.reading import MAX_SERIES, Collector, Metric, Reading, TooManySeries, telling_apart
from nightbench.readers.text import quote

_DEEPEST = 50

Labels = dict[str, str]
Paths = dict[str, tuple[Step, ...]]


def read(text: str, options: ReaderOptions) -> Reading:
    repeated = options.repeated or "label"
    most = 10 * MAX_SERIES if repeated == "label" else None
    rows = list(islice(_rows(text, options.rows), most))
    if len(rows) == most:
        raise TooManySeries
    named = {path: parse_path(path) for path in options.labels} if isinstance(options.labels, tuple) else None
    paths = {name: parse_path(path) for name, path in (options.paths or {}).items()}
    guessed = _guessed_labels(rows) if named is None else [{}] * len(rows)
    found = Collector(repeated)
    for row, labels in zip(rows, guessed, strict=True):
        if paths:
            _read_paths(row, paths, named or {}, labels, found)
        else:
            _read_all(row, "", labels | _named_labels(row, named or {}, ()), set(named or ()), found, 0)
    if rows and not found:
        keys = ", ".join(str(key) for key, _ in islice(children(rows[0]), 30))
        wanted = f"at {', '.join(options.paths.values())}" if options.paths else "in it"
        raise ReadError(f"the JSON has no number {wanted}; it starts with the keys {quote(keys, 400)}")
    for path, steps in (named or {}).items():
        if rows and not any(any(follow(row, steps)) for row in rows):
            raise ReadError(f'the JSON has nothing at the label path "{path}"')
    return found.reading()


def _rows(text: str, path: str | None) -> Iterator[object]:
    steps = parse_path(path or "")
    seen = matched = False
    for document in documents(text):
        seen = True
        for _, node in follow(document, steps):
            matched = True
            yield from node if isinstance(node, list) and path else records(node) or [node]
    if seen and not matched:
        raise ReadError(f'the JSON has nothing at the `rows` path "{path}"')


def _long_name(row: Record) -> str | None:
    """The key that names the metric, in a record such as {"metric": "latency", "value": 3}."""
    if "value" not in row:
        return None
    return next((key for key in ("metric", "name") if isinstance(row.get(key), str)), None)


def _guessed_labels(rows: list[object]) -> list[Labels]:
    """The text fields that tell the records apart."""
    texts = []
    for row in rows:
        own = (_long_name(row), "unit") if isinstance(row, dict) and _long_name(row) else ()
        texts.append(
            {
                str(key): label(value)
                for key, value in children(row)
                if isinstance(value, str | bool) and key not in own and _is_label(label(value))
            }
        )
    return telling_apart(texts)


def _is_label(text: str) -> bool:
    return number(text) is None and not is_moment(text) and (text == "none" or not is_missing(text))


def _named_labels(row: object, named: Paths, taken: tuple[str | int, ...]) -> Labels:
    """A label's wildcards stand for the same keys as the value's."""
    labels = {}
    for path, steps in named.items():
        keys = iter(taken)
        for _, value in islice(follow(row, tuple(next(keys, None) if s is None else s for s in steps)), 1):
            labels[next((str(step) for step in reversed(steps) if isinstance(step, str)), path)] = label(
                value
            )
    return labels


def _read_paths(row: object, paths: Paths, named: Paths, labels: Labels, found: Collector) -> None:
    blocks: dict[tuple[str | int, ...], dict[Metric, float | None]] = {}
    for name, steps in paths.items():
        for taken, node in follow(row, steps):
            value, unit = _value(name, node)
            blocks.setdefault(taken, {})[Metric(name, unit)] = value
    for taken, values in blocks.items():
        # Keys say what a value is. An index says only where it stood, so such values are repeated rows.
        keys = [key for key in taken if isinstance(key, str)]
        own = {"key": ".".join(keys)} if keys else {}
        found.add_block(values, labels | own | _named_labels(row, named, taken))


def _value(name: str, node: object) -> tuple[float | None, str | None]:
    if isinstance(node, bool):
        return float(node), None
    if node is None or isinstance(node, int | float) or (isinstance(node, str) and is_missing(node)):
        return number(node), None
    if isinstance(node, str) and (cell := parse_cell(node.strip(), any_unit=True)) and "," not in node:
        return cell.with_point, cell.unit
    if isinstance(node, list) and all(item is None or isinstance(item, int | float) for item in node):
        return _median(node), None
    raise ReadError(f'the path for "{name}" leads to {quote(str(node)[:400], 80)}, which is not a number')


def _median(samples: list[object]) -> float | None:
    finite = [value for value in map(number, samples) if value is not None]
    return statistics.median(finite) if finite else None


def _read_all(
    row: object, prefix: str, labels: Labels, skipped: set[str], found: Collector, depth: int
) -> None:
    if isinstance(row, dict) and (key := _long_name(row)):
        value, unit = _value(row[key], row["value"])
        found.add(Metric(row[key], label(row.get("unit")) or unit), value, labels)
        return
    values: dict[Metric, float | None] = {}
    for name, node, at in _leaves(row, prefix, depth):
        if name in skipped:
            continue
        if nested := records(node):
            for inner, own in zip(nested, _guessed_labels(list(nested)), strict=True):
                _read_all(inner, name, labels | own, skipped, found, at + 1)
        elif (value := _median(node) if isinstance(node, list) else number(node)) is not None:
            values[Metric(name or "value")] = value
            if len(values) > MAX_SERIES:
                raise TooManySeries
    found.add_block(values, labels)


def _leaves(node: object, name: str, depth: int) -> Iterator[tuple[str, object, int]]:
    if depth > _DEEPEST:
        raise ReadError(f"the JSON is nested more than {_DEEPEST} levels deep; give `paths`")
    if not isinstance(node, dict):
        yield name, node, depth
        return
    for key, child in node.items():
        yield from _leaves(child, f"{name}.{key}" if name else key, depth + 1)
