import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest

from nightbench.cli.commands.changes import command
from nightbench.errors import NightbenchError

ROOT = Path(__file__).parents[2]
SERIES = ROOT.parent / "shared" / "series"
HEADER = "series,index,value\n"
STEP = [(10 * at, 1.5 if at < 8 else 3.0) for at in range(16)]


@pytest.fixture
def changes(tmp_path, capsys):
    def run(text, encoding="utf-8", **options):
        path = tmp_path / "series.csv"
        path.write_text(text, encoding=encoding)
        command(str(path), **options)
        return list(csv.reader(io.StringIO(capsys.readouterr().out)))

    return run


def test_rows_in_any_order_give_the_files_own_index(changes):
    rows = "".join(f'"a,b",{at},{value}\nflat,{at},1\n' for at, value in reversed(STEP))
    header, row = changes(HEADER + rows + "flat,5,\n")
    assert header == ["series", "index", "kind", "before", "after", "size", "size_low", "size_high"]
    assert row[:6] == ["a,b", "80", "step", "1.5", "3", "1"]


def test_a_spreadsheets_file_is_read_and_names_stay_text(changes):
    rows = "".join(f"{str(value).replace('.', ',')};=größe;{at}\r\n" for at, value in STEP)
    assert changes("Value;Series;Index\r\n" + rows, "utf-16")[1][:4] == ["'=größe", "80", "step", "1.5"]


def test_min_change_takes_a_percentage(changes):
    assert changes(HEADER + "".join(f"a,{at},{value}\n" for at, value in STEP), min_change="150%")[1:] == []


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("series,index\na,1\n", {}, 'no column "value"'),
        (HEADER, {}, "no rows"),
        (HEADER + "a,1,2\na,2,fast\n", {}, "line 3.*not a number"),
        (HEADER + "a,1,2\na,1.5,2\n", {}, "line 3.*not a whole number"),
        (HEADER + "a,1,2\n,2,2\n", {}, "line 3.*name the series"),
        (HEADER + "a,1,2\na,1,3\n", {}, "index 1 more than once"),
        (HEADER + "a,1,2\n", {"min_change": "5"}, "percentage"),
        (HEADER + "a,1,2\n", {"min_change": "nan"}, "percentage"),
    ],
)
def test_bad_input_names_its_cause(changes, text, options, message):
    with pytest.raises(NightbenchError, match=message):
        changes(text, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NightbenchError, match=r"absent\.csv: cannot be read"):
        command(str(tmp_path / "absent.csv"))


def scores(*options):
    command = [sys.executable, ROOT / "benchmarks" / "changes.py", "--no-peers", *options]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [float(figure) for figure in output.splitlines()[1].split()[1:]]


@pytest.mark.slow
def test_generated_histories_are_scored_well():
    f1, false_per_1000, *_ = scores("--seeds", "1")
    assert f1 >= 0.96
    assert false_per_1000 <= 0.1


@pytest.mark.slow
@pytest.mark.skipif(not SERIES.exists(), reason="the labelled GPU histories are not beside the checkout")
def test_steps_in_real_gpu_noise_are_found():
    assert scores("--per-family", "1", "--labelled", SERIES / "gpunoise")[-1] >= 0.95
