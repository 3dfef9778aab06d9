"""The formats that a user steers with paths and patterns."""

from pathlib import Path

import pytest

from nightbench.errors import ReadError
from nightbench.readers import ReaderOptions, read
from nightbench.tabular.units import convert

RUNS = (Path(__file__).parent / "outputs/json/runs.jsonl").read_text()
NESTED = (
    '{"runs": [{"size": 1, "t": {"99.9": "2 ms"}}, {"size": 2, "t": {"99.9": 3}}], "gpus": {"a": {"w": 70}}}'
)
SWEEP = "batch 1\nlatency: 2 ms\nbatch 8\nrate: 1,200.5\nlatency: 900 us\nbatch 9\nrate: 7.\n"
PATTERNS = {"latency": r"latency: (\S+) (?P<unit>\w+)", "rate": r"rate: ([\d.,]+)"}


def rows(text, **options):
    return [(m.metric, m.labels, m.value) for m in read(text.encode(), ReaderOptions(**options)).measurements]


def test_json_lines_give_every_number_labelled_by_the_text_that_differs():
    assert rows(f"starting up\n{RUNS}done\n", format="json") == [
        ("tflops", {"dtype": "bf16"}, 612.5),
        ("latency.p99", {"dtype": "bf16"}, 3.5),
        ("samples", {"dtype": "bf16"}, 2),
        ("latency.p99", {"dtype": "fp16"}, 4.5),
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"rows": "runs[*]", "paths": {"t": 't["99.9"]'}, "labels": ["size"]},
        {"rows": "$.runs", "paths": {"t": "t.99.9"}, "labels": ["size"]},
        {"paths": {"t": ".runs[].t.99.9"}, "labels": ["runs[*].size"]},
    ],
)
def test_paths_pick_values_and_labels(options):
    text = NESTED.replace('"2 ms"', '"2"')
    assert rows(text, format="json", **options) == [("t", {"size": "1"}, 2), ("t", {"size": "2"}, 3)]


def test_a_wildcard_over_keys_labels_by_key():
    found = rows(NESTED, format="json", paths={"power": "gpus.*.w", "last": "runs[-1].size"})
    assert found == [("power", {"key": "a"}, 70), ("last", {}, 2)]


def test_records_may_name_their_own_metric():
    text = '[{"name": "load", "value": 3, "unit": "s"}, {"name": "size\\ud800", "value": 9}]'
    assert rows(text, format="json") == [("load", {}, 3), ("size\ufffd", {}, 9)]


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (NESTED, {"paths": {"t": "time"}}, 'no number at time; it starts with the keys "runs, gpus"'),
        (NESTED, {"paths": {"t": "gpus"}}, "which is not a number"),
        (NESTED, {"rows": "tests"}, "nothing at the `rows` path"),
        (NESTED, {"labels": ["name"]}, "nothing at the label path"),
        (RUNS[:-20], {}, "cut short|broken on line 2"),
        ('{"a":' * 5000, {}, "nested too deeply"),
        ("Killed\n", {}, 'ends with "Killed"'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_that_cannot_be_read_says_why(text, options, said):
    with pytest.raises(ReadError, match=said):
        rows(text, format="json", **options)


def test_a_blocks_groups_label_only_its_own_values():
    assert rows(SWEEP, format="regex", patterns=PATTERNS, block=r"^batch (?P<batch>\d+)") == [
        ("latency", {"batch": "1"}, 2),
        ("latency", {"batch": "8"}, 0.9),
        ("rate", {"batch": "8"}, 1200.5),
        ("rate", {"batch": "9"}, 7),
    ]


def test_no_match_crosses_a_block():
    patterns = {"rate": r"(?s)batch (?P<batch>\d+).*?rate: (?P<value>[\d,]+\.\d*)"}
    assert rows(SWEEP, format="regex", patterns=patterns, block="^batch") == [
        ("rate", {"batch": "8", "block": "2"}, 1200.5),
        ("rate", {"batch": "9", "block": "3"}, 7),
    ]


def test_rows_that_do_not_line_up_are_not_paired():
    text = SWEEP + "rate: 8\n"
    with pytest.raises(ReadError, match=r'"latency" matched 2 times but "rate" 3.*`block`'):
        rows(text, format="regex", patterns=PATTERNS)
    assert rows(text, format="regex", patterns=PATTERNS, repeated="last")[1] == ("rate", {}, 8)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rate: 1,234", "`decimal`"),
        ("rate: 1.2.3", "is not a number"),
        ("Error: no GPU", "no pattern.*no GPU"),
    ],
)
def test_a_match_that_cannot_be_read_says_why(text, said):
    with pytest.raises(ReadError, match=said):
        rows(text, format="regex", patterns=PATTERNS)


@pytest.mark.parametrize("micro", ["\u00b5", "\u03bc"])
def test_microseconds_are_converted_in_a_log_that_is_not_valid_utf8(micro):
    log = f"latency: 900 {micro}s\n".encode() + b"\xff"
    (found,) = read(log, ReaderOptions(format="regex", patterns={"t": r": (\S+) (?P<unit>\S+)"})).measurements
    assert convert(found.value, found.unit, "ms") == 0.9
