"""YAML as a tree of the text that was typed, with the line of every key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from nightbench.errors import SuiteError

MAX_BYTES = 1_000_000
_MAX_NODES = 300_000
_MAX_DEPTH = 40
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

KeyPath = tuple[str | int, ...]


@dataclass
class _Node:
    value: Any  # text, a list or a dict; never a number, so `12.10` and `no` stay as typed
    line: int
    size: int = 1  # with aliases expanded, counted without expanding them
    children: dict[str | int, tuple[int, "_Node"]] = field(default_factory=dict)


class Document:
    def __init__(self, text: str, origin: str) -> None:
        self.origin = origin
        self._anchors: dict[str, _Node] = {}
        try:
            self._root = self._read(yaml.parse(text, Loader=_Loader))
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except yaml.YAMLError as error:
            raise SuiteError(f"{origin}: not YAML text: {error}") from None
        self.tree = self._root.value

    def error(self, path: Sequence[str | int], message: str, key: str | None = None) -> SuiteError:
        """An error at the deepest part of `path` that the file has, on the line of its `key` if given."""
        node, line, shown = self._root, self._root.line, ""
        for part in path:
            if part in node.children:
                line, node = node.children[part]
                shown += f"[{part}]" if isinstance(part, int) else f".{part}"
        if key in node.children:
            line = node.children[key][0]
        return self._fail(line, f"{shown.lstrip('.')}: {message}" if shown else message)

    def _fail(self, line: int, message: str) -> SuiteError:
        return SuiteError(f"{self.origin}:{line}: {message}")

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> SuiteError:
        line = error.problem_mark.line if error.problem_mark else 0
        source = "".join(text.split("\n")[line : line + 1])
        if "\t" in source[: len(source) - len(source.lstrip())]:
            return self._fail(line + 1, "not valid YAML: this line is indented with a tab; use spaces")
        if source.startswith("```"):
            return self._fail(line + 1, "not valid YAML: this is a Markdown fence; remove the ``` lines")
        for number, each in list(enumerate(text.split("\n"), 1))[max(0, line - 1) : line + 1]:
            if "\xa0" in each:
                return self._fail(
                    number, "not valid YAML: this line holds a no-break space; type a plain one"
                )
        context = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
        return self._fail(
            line + 1,
            f"not valid YAML: {error.problem}{context}; check the indentation, and quote a value "
            'that holds ": " or starts with one of [ { * & % @ "',
        )

    def _read(self, events: Iterator[Any]) -> _Node:
        root = None
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, events, 0)
                if root is not None and node.value != "":
                    raise self._fail(node.line, "a second YAML document starts here; keep one suite a file")
                root = root or node
        return root or _Node("", 1)

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fail(line, f"*{event.anchor} names no earlier anchor; quote it if it is text")
            return self._anchors[event.anchor]
        if depth > _MAX_DEPTH:
            raise self._fail(line, f"nested more than {_MAX_DEPTH} levels deep; flatten it")
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(event.value, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self._sequence(_Node([], line), events, depth)
        else:
            node = self._mapping(_Node({}, line), events, depth)
        # Long text counts for more, or one aliased megabyte could be repeated as often as one word.
        node.size += len(node.value) // 100 if isinstance(node.value, str) else 0
        if node.size > _MAX_NODES:
            raise self._fail(line, f"expands to more than {_MAX_NODES:,} values; use fewer YAML aliases")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _sequence(self, node: _Node, events: Iterator[Any], depth: int) -> _Node:
        while not isinstance(event := next(events), yaml.SequenceEndEvent):
            item = self._node(event, events, depth + 1)
            node.children[len(node.value)] = (item.line, item)
            node.value.append(item.value)
            node.size += item.size
        return node

    def _mapping(self, node: _Node, events: Iterator[Any], depth: int) -> _Node:
        merged: list[_Node] = []
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            key = self._node(event, events, depth + 1)
            item = self._node(next(events), events, depth + 1)
            node.size += item.size
            if not isinstance(key.value, str):
                raise self._fail(key.line, "a key must be plain text; quote a value that starts with { or [")
            if key.value == "<<":
                merged += [c for _, c in item.children.values()] if isinstance(item.value, list) else [item]
            elif key.value in node.children:
                first = node.children[key.value][0]
                raise self._fail(key.line, f'"{key.value}" is already set on line {first}; remove one')
            else:
                node.children[key.value] = (key.line, item)
        for source in merged:
            if not isinstance(source.value, dict):
                raise self._fail(source.line, "<< merges mappings only")
            for name, child in source.children.items():
                node.children.setdefault(name, child)
        node.value = {name: child.value for name, (_, child) in node.children.items()}
        return node
