"""The `results:` settings that choose a format and steer it."""

import difflib
import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from nightbench.readers.json_path import parse_path
from nightbench.readers.reading import Repeated
from nightbench.readers.registry import built_in, formats

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_FORMAT_OF = {"separator": "csv", "paths": "json", "rows": "json", "patterns": "regex", "block": "regex"}


class ReaderOptions(BaseModel):
    """How a benchmark's output is read."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: str = Field("csv", description="The output's format, such as csv, json, regex or nccl-tests.")
    labels: tuple[str, ...] | dict[str, str] | None = Field(
        None,
        description="A list names the label columns (csv) or paths (json); by default they are the "
        "non-numeric ones. A mapping adds fixed labels to every row, in any format.",
    )
    repeated: Repeated | None = Field(
        None,
        description="What rows with the same metric and labels mean: `label` numbers them in a `row` label, "
        "`median` takes their median, `last` the last. Default: label for csv, json, regex, vllm, "
        "trtllm-bench, mlperf, genai-perf, imb, mdtest, dcgm-diag, criterion and jmh, else median.",
    )
    separator: str | None = Field(
        None, description="csv: the character between cells, or `tab` or `space`. Default: detected."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="csv and regex: the decimal mark. Default: detected."
    )
    rows: str | None = Field(
        None, description="json: the path to the records, such as `runs[*]`. Default: the whole document."
    )
    paths: dict[str, str] | None = Field(
        None, description="json: a path for each metric, such as `latency.p99`. Default: every number."
    )
    patterns: dict[str, str] | None = Field(
        None,
        description="regex: a pattern for each metric. The number is the group `value`, or else the first "
        "unnamed group; a group `unit` is its unit, and other named groups become labels.",
    )
    block: str | None = Field(
        None,
        description="regex: a pattern that starts each block of output. No match crosses blocks, and its "
        "named groups label the block's values.",
    )
    settings: dict[str, str] | None = Field(
        None, description="Free settings for a reader that another package provides."
    )

    @field_validator("format")
    @classmethod
    def known_format(cls, name: str) -> str:
        if name in built_in() or name in (known := formats()):
            return name
        close = difflib.get_close_matches(name.lower(), known, 1) or [
            other for other in known if name and other.startswith(name.lower())
        ]
        advice = f'did you mean "{close[0]}"?' if close else f"the formats are {', '.join(known)}"
        raise ValueError(f'unknown format "{name}"; {advice}')

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        separator = _SEPARATOR_NAMES.get(separator, separator)
        if len(separator) != 1 or separator in '"\r\n\0':
            raise ValueError("the separator is one character, `tab` or `space`, and not a quote")
        return separator

    @field_validator("rows", "paths")
    @classmethod
    def _valid_paths(cls, given: str | dict[str, str] | None) -> str | dict[str, str] | None:
        for path in [given] if isinstance(given, str) else (given or {}).values():
            parse_path(path)
        return given

    @field_validator("patterns")
    @classmethod
    def _valid_patterns(cls, patterns: dict[str, str] | None) -> dict[str, str] | None:
        for metric, pattern in (patterns or {}).items():
            compiled = _compile(pattern, f'the pattern for "{metric}"')
            if "value" not in compiled.groupindex and compiled.groups == len(compiled.groupindex):
                raise ValueError(
                    f'the pattern for "{metric}" has no group for the number; put it in brackets, as in '
                    r"took (\S+) ms, or name it (?P<value>...)"
                )
        return patterns

    @field_validator("block")
    @classmethod
    def _valid_block(cls, block: str | None) -> str | None:
        if block is not None and _compile(block, "the block pattern").fullmatch(""):
            raise ValueError("the block pattern matches empty text; give the text that starts a block")
        return block

    @model_validator(mode="after")
    def _settings_fit_the_format(self) -> Self:
        if self.format not in built_in():
            return self
        for name, owner in _FORMAT_OF.items():
            if getattr(self, name) is not None and self.format != owner:
                raise ValueError(f"`{name}` belongs to `format: {owner}`, but the format is {self.format}")
        if self.format == "regex" and not self.patterns:
            raise ValueError(r"`format: regex` needs `patterns`, such as {latency: 'took (\S+) ms'}")
        if self.decimal and self.format not in ("csv", "regex"):
            raise ValueError(f"`decimal` belongs to csv and regex, but the format is {self.format}")
        if self.settings is not None:
            raise ValueError(f"`settings` is for readers from other packages; {self.format} takes none")
        if isinstance(self.labels, tuple):
            self._check_label_list(self.labels)
        return self

    def _check_label_list(self, labels: tuple[str, ...]) -> None:
        if self.format == "json":
            for path in labels:
                parse_path(path)
        elif self.format != "csv":
            raise ValueError(
                f"{self.format} labels its own rows, so `labels` can only add fixed ones, as in {{site: lab}}"
            )


def _compile(pattern: str, what: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{what} is not a regular expression: {error}") from None
