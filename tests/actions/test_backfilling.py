"""`nightbench backfill`, with real git, a real target and a real Postgres."""

import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from nightbench.actions.pruning import prune
from nightbench.run.findings import read_findings
from nightbench.suite.loader import load_suite
from tests.rigs.runs import SCORE, Sleeper
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

COMMAND = 'level=$(cat "$NIGHTBENCH_SOURCE/level"); echo "$level" >> "$shared/measured"; '
BENCHMARK = {"command": COMMAND + SCORE.format('"$level"'), "metrics": {"score": {"better": "higher"}}}
SOURCE = {"git": "the code", "build": 'test "$(cat level)" != typo || { echo "no such type" >&2; exit 3; }'}
POINTS = "SELECT value FROM nightbench.points WHERE baseline AND metric = 'score' ORDER BY started_at"
START = datetime(2020, 3, 1, tzinfo=UTC)


@pytest.fixture
def commit(repository, monkeypatch):
    def made(level, day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", (START + timedelta(days=day)).isoformat())
        return repository.commit(f"Level {level} \x1b[31m$(loud)", level=str(level))

    return made


def points(nights):
    return [value for (value,) in nights.query(POINTS)]


def test_commits_enter_in_order_and_one_that_does_not_build_leaves_nothing(
    bench, nights, commit, repository, nightbench
):
    made = [commit(*each) for each in ((1, 0), (2, 0), ("typo", 1), (3, 9999), (4, 2))]
    repository.git("tag", "v1.0", made[1])
    suite = bench.write({"b": BENCHMARK}, source=SOURCE, deadline="10m", retention={"runs": "30d"})

    code, out, _ = nightbench("backfill", suite, "--last", 9)
    assert (code, points(nights)) == (0, [1, 2, 3, 4])
    assert f"skipped {made[2][:10]} of 2020-03-02: does not build on rig" in out
    assert "no such type" in out
    assert out.endswith("Stored 4 commits; 0 measured before, 1 skipped.\n")
    runs = nights.query(
        "SELECT revision, revision_tag, started_at::date - %s, trigger, status, duration_s < 60 "
        "FROM nightbench.runs ORDER BY started_at",
        START.date(),
    )
    wanted = ((made[0], None, 0), (made[1], "v1.0", 0), (made[3], None, 1), (made[4], None, 2))
    assert runs == [(*each, "backfill", "passed", True) for each in wanted]
    assert len(list((bench.folder / "runs").glob("2*"))) == 4

    pruned = prune(load_suite(suite).settings, nights.connection, bench.credentials)
    assert (pruned.dropped, pruned.problems) == ([], [])
    _, out, _ = nightbench("backfill", suite, "v1.0..", "--dry-run")
    assert ([line.split()[0] for line in out.splitlines()], "\x1b" in out) == (
        ["due", *["measured"] * 2],
        False,
    )
    assert nightbench("backfill", suite, "--tags", "v*")[:2] == (
        0,
        "Stored 0 commits; 1 measured before, 0 skipped.\n",
    )
    assert nightbench("backfill", suite, "v1.0..main~2")[0] == 1
    assert bench.lines("measured") == ["1", "2", "3", "4"]


def test_only_what_the_baseline_lacks_is_measured_and_a_forgotten_run_counts_as_lacking(
    bench, nights, commit, nightbench
):
    commit(1, 0)
    night = nights.real({"a": BENCHMARK}, source=SOURCE)
    commit(2, 1)
    suite = bench.write({"a": BENCHMARK, "b": BENCHMARK}, source=SOURCE)
    assert nightbench("backfill", suite, "--last", 2)[0] == 0
    # The second commit is older than the night, and follows it all the same.
    assert points(nights) == [1, 1, 2, 2]
    nightbench("forget", night.info.run_id)
    assert nightbench("backfill", suite, "--last", 2)[0] == 0
    assert (points(nights), bench.lines("measured")) == ([1, 1, 2, 2], ["1", "1", "2", "2", "1"])


def test_the_next_night_is_judged_against_the_backfill(bench, nights, commit, nightbench):
    made = [commit(100 + n % 3 / 10, 0) for n in range(6)]
    assert nightbench("backfill", bench.write({"b": BENCHMARK}, source=SOURCE), "--last", 6)[0] == 0
    commit(50, 1)
    [finding] = read_findings(nights.real({"b": BENCHMARK}, source=SOURCE).folder)
    assert finding.changes[0].before == pytest.approx(100.1, abs=0.1)
    assert made[-1][:10] in " ".join(finding.causes)


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_it_goes_on_after_it_was_stopped(bench, nights, commit, nightbench, stop, code):
    sleeper = Sleeper()
    for level in (1, 2, 3):
        commit(level, level)
    hold = f'[ "$(cat "$NIGHTBENCH_SOURCE/level")" != 2 ] || [ -e "$shared/go" ] || {sleeper}'
    suite = bench.write({"b": BENCHMARK | {"setup": hold}}, source=SOURCE)
    with subprocess.Popen(
        [Path(sys.executable).with_name("nightbench"), "backfill", suite, "--last", "3"]
    ) as first:
        try:
            wait_until(sleeper.processes)
            assert "another backfill of suite is running" in nightbench("backfill", suite, "--last", 3)[2]
        finally:
            first.send_signal(stop)
    assert (first.returncode, points(nights)) == (code, [1])

    (bench.shared / "go").touch()
    assert nightbench("backfill", suite, "--last", 3)[0] == 0
    assert (points(nights), bench.lines("measured"), sleeper.processes()) == ([1, 2, 3], ["1", "2", "3"], [])
    assert len(list((bench.folder / "runs").glob("2*"))) == 3


def test_a_crash_is_stored_but_a_target_that_fails_stops_it(bench, nights, commit, nightbench):
    commit(1, 0)
    suite = bench.write({"b": {"command": "exit 4"}}, source=SOURCE)
    code, out, _ = nightbench("backfill", suite, "--last", 1)
    assert (code, out.startswith("failed"), "exit code 4" in out) == (1, True, True)

    commit(2, 1)
    bench.target["init"] = "exit 1"
    code, _, said = nightbench("backfill", bench.write({"b": BENCHMARK}, source=SOURCE), "--last", 2)
    assert (code, "could not be measured on rig" in said) == (2, True)
    assert nights.query("SELECT count(*) FROM nightbench.runs") == [(1,)]


def test_a_wrong_choice_is_refused(bench, commit, nightbench):
    commit(1, 0)
    commit(2, 1)
    suite = bench.write({"b": BENCHMARK}, source=SOURCE)
    for arguments, message in {
        (): "with one of --last N",
        ("main~1..main", "--last", 1): "with one of --last N",
        ("main",): "is not a range",
        ("main~1...main",): "is not a range",
        ("main..main~1",): "holds no commit",
        ("nope..main",): 'no branch, tag or commit "nope"',
        ("--tags", "--delete"): "no tag of the source matches",
        ("--last", 1, "--tag", "v1"): 'the suite has no tag "v1"',
    }.items():
        code, _, said = nightbench("backfill", suite, *arguments)
        assert (code, message in said) == (2, True), said
    assert "add source:" in nightbench("backfill", bench.write({"b": BENCHMARK}), "--last", 1)[2]
