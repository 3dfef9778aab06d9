import subprocess
import sys

import pytest

from nightbench.importing.upload import MAX_UPLOAD_BYTES
from tests.pages.visitor import first
from tests.rigs.runs import Bench, local_target

# A module that is None cannot be imported. What POSIX alone has of `os` goes too.
_AS_ON_WINDOWS = """
import os, sys
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios", "resource", "pty", "tty", "psycopg2", "airflow"]))
del os.getuid, os.geteuid, os.killpg, os.setsid
from nightbench.cli.main import main
main()
"""


@pytest.mark.slow
def test_a_file_from_windows_is_sent_with_nothing_that_windows_lacks(
    server, database_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("NIGHTBENCH_TOKEN", "ada")
    file = tmp_path / "out.csv"
    file.write_text("größe;Latency (ms)\ngroß;1,5\n", encoding="utf-16", newline="\r\n")
    arguments = [
        "push",
        file,
        "--format",
        "csv",
        "--suite",
        "ci",
        "--time",
        "2025-03-01 02:00",
        "--server",
        server,
    ]
    done = subprocess.run([sys.executable, "-c", _AS_ON_WINDOWS, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "ci passed; series: 1 not judged\nStored as run 20250301T020000Z-" in done.stdout
    row = "SELECT concat_ws(' ', metric, labels, value, unit) FROM nightbench.results"
    assert first(database_url, row) == 'latency {"größe": "groß"} 1.5 ms'


@pytest.mark.slow
def test_without_a_server_it_goes_to_the_database_and_a_failure_exits_1(
    run_command, database_url, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
    monkeypatch.setenv("LOGNAME", "grace")
    (tmp_path / "include/suites").mkdir(parents=True)
    benchmark = {"command": "true", "metrics": {"score": {"better": "higher", "min": 5}}}
    Bench(tmp_path / "include/suites", local_target(tmp_path)).write({"b": benchmark})
    (tmp_path / "out.csv").write_text("score\n4\n", encoding="utf-8-sig")
    for ending in ("Stored", "Already stored"):
        code, out, _ = run_command("push", "out.csv", "--format", "csv", "--suite", "suite")
        assert (code, out.splitlines()[0]) == (1, "b on pushed: score is 4, below the minimum of 5")
        assert f"suite FAILED; series: 1 not judged\n{ending} as run" in out
    assert first(database_url, "SELECT pushed_by FROM nightbench_data.pushes") == "grace"


@pytest.mark.parametrize(
    ("size", "more", "why"),
    [
        (MAX_UPLOAD_BYTES + 1, [], "over the limit of 20 MB"),
        (1, ["--better", "up"], "--better: "),
        (1, ["--time", "soon"], '--time "soon"'),
        (1, ["--build", ""], "--build: give 1 to 500"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent(run_command, tmp_path, size, more, why):
    with (tmp_path / "out").open("wb") as file:
        file.truncate(size)
    code, _, error = run_command("push", file.name, "--format", "csv", "--suite", "s", *more)
    assert (code, why in error) == (2, True), error
