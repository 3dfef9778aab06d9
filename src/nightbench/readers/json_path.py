"""Paths into JSON: `a.b`, `runs[0].time`, `runs[*].time`, `gpus.*.power` and `["a key.with dots"]`."""

import re
from collections.abc import Iterator

# A key, an index, or None for "each".
Step = str | int | None

_INDEX = re.compile(r"-?\d{1,9}")
_STEP = re.compile(r"""\.?\[(?:(-?\d{1,9})|\*?|"([^"]*)"|'([^']*)')\]|(?:^|\.)(?:"([^"]*)"|([^.\[\]]+))""")


def parse_path(path: str) -> tuple[Step, ...]:
    """Raises ValueError for text that is no path. A leading `$` or `.`, as in JSONPath and jq, is allowed."""
    text = path[1:] if path == "$" or path.startswith(("$.", "$[")) else path
    steps: list[Step] = []
    at = 0
    while at < len(text) and text != ".":
        match = _STEP.match(text, at)
        if not match:
            raise ValueError(f'"{path}" is not a path; write it like runs[0].time or runs[*].time')
        index, *quoted, bare = match.groups()
        key = next((name for name in quoted if name is not None), None if bare == "*" else bare)
        steps.append(int(index) if index else key)
        at = match.end()
    return tuple(steps)


def follow(node: object, steps: tuple[Step, ...]) -> Iterator[tuple[tuple[str | int, ...], object]]:
    """Each value at the path, with the keys and indexes that its wildcards stood for."""
    if not steps:
        yield (), node
        return
    step, rest = steps[0], steps[1:]
    if step is None:
        for key, child in children(node):
            for taken, value in follow(child, rest):
                yield (key, *taken), value
    elif isinstance(node, dict):
        if str(step) in node:
            yield from follow(node[str(step)], rest)
        elif rest and isinstance(rest[0], str):
            # A key may itself hold dots, as "99.9" does.
            yield from follow(node, (f"{step}.{rest[0]}", *rest[1:]))
    elif isinstance(node, list) and _INDEX.fullmatch(str(step)) and -len(node) <= int(step) < len(node):
        yield from follow(node[int(step)], rest)


def children(node: object) -> Iterator[tuple[str | int, object]]:
    if isinstance(node, dict):
        yield from node.items()
    elif isinstance(node, list):
        yield from enumerate(node)
