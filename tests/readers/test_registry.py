"""Choosing a format: its options, its limits, other packages' readers, and the command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from pydantic import ValidationError
from typer.testing import CliRunner

from nightbench.cli.commands.parse import command
from nightbench.errors import NightbenchError, ReadError
from nightbench.readers import MAX_BYTES, ReaderOptions, formats, read

OUTPUTS = Path(__file__).with_name("outputs")
PLUGIN = """
from nightbench.readers import Measurement, Reading

def read(text, options):
    scale = float(options.settings["scale"])
    return Reading(tuple(Measurement("score", float(word) * scale, better="higher") for word in text.split()))
"""


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"format": "nccl"}, 'did you mean "nccl-tests"'),
        ({"format": "regex"}, "needs `patterns`"),
        ({"format": "regex", "patterns": {"t": "took ("}}, "not a regular expression"),
        ({"format": "regex", "patterns": {"t": "took (?P<n>.)"}}, "no group for the number"),
        ({"format": "regex", "patterns": {"t": "(.)"}, "block": "x*"}, "matches empty text"),
        ({"patterns": {"t": "(.)"}}, "belongs to `format: regex`"),
        ({"format": "json", "paths": {"t": "a[b"}}, "is not a path"),
        ({"format": "fio", "labels": ["job"]}, "labels its own rows"),
        ({"separator": ";;"}, "one character"),
    ],
)
def test_options_are_checked_when_they_load(options, said):
    with pytest.raises(ValidationError, match=said):
        ReaderOptions(**options)


def test_another_package_adds_a_format(tmp_path, monkeypatch):
    (tmp_path / "acme_reader.py").write_text(PLUGIN)
    info = tmp_path / "acme_reader-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-reader\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[nightbench.readers]\nacme = acme_reader:read\n")
    monkeypatch.syspath_prepend(tmp_path)
    options = ReaderOptions(format="acme", settings={"scale": "2"}, labels={"site": "lab"})

    assert "acme" in formats()
    rows = read(b"1 nan 3", options).measurements
    assert [(m.labels, m.value) for m in rows] == [
        ({"row": "1", "site": "lab"}, 2),
        ({"row": "3", "site": "lab"}, 6),
    ]
    with pytest.raises(ReadError, match='the reader "acme" failed: ValueError'):
        read(b"oops", options)


def test_importing_loads_no_format_and_nothing_heavy():
    code = "import sys, nightbench.readers; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not [name for name in loaded if name.startswith(("pandas", "numpy", "nightbench.readers.builtin"))]


def parse(*arguments, stdin=None):
    application = typer.Typer()
    application.command()(command)
    return CliRunner().invoke(application, [str(argument) for argument in arguments], input=stdin)


def test_parse_prints_utf8_csv_that_reads_back_in_any_locale():
    done = subprocess.run(
        [sys.executable, "-m", "nightbench", "parse", "csv", "-", "--label", "z,a"],
        input="z;a;=Größe (ms)\né;1;0,5\n".encode(),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    labels = '"{""a"": ""1"", ""z"": ""é""}"'
    assert done.stdout.decode() == f"metric,labels,value,unit,better\n'=größe,{labels},0.5,ms,\n"
    assert read(done.stdout, ReaderOptions()).measurements[0].labels == {"a": "1", "z": "é"}


def test_parse_prints_the_rows_of_a_failed_run_and_exits_1(caplog):
    result = parse("hpl", "-", stdin=(OUTPUTS / "hpl/gpu.txt").read_text().replace("PASSED", "FAILED"))
    assert result.exit_code == 1
    assert ",40000,GFLOP/s,higher" in result.stdout
    assert "residual check FAILED" in caplog.text


def test_parse_exits_1_without_rows_and_for_a_file_too_large(tmp_path, caplog):
    with open(tmp_path / "big", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    for result in (
        parse("regex", "-", "--pattern", "t=t=(.)", stdin="nothing"),
        parse("csv", tmp_path / "big"),
    ):
        assert (result.exit_code, result.stdout) == (1, "")
    assert "no pattern matched" in caplog.text
    assert "100 MB" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cvs", "-"], "unknown format"),
        (["csv", "absent.csv"], "cannot read"),
        (["json", "-", "--path", "x"], "NAME="),
    ],
)
def test_parse_calls_a_wrong_argument_bad_input(arguments, said):
    error = parse(*arguments).exception
    assert isinstance(error, NightbenchError)
    assert said in str(error)
