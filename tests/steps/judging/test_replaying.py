"""`nightbench replay`, and that it says what the task `judge` says."""

import csv
import io
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from nightbench.actions.replaying import replay_runs
from nightbench.errors import NightbenchError
from nightbench.run.executions import Outcome
from nightbench.run.record import RunInfo, record_of
from nightbench.steps.judging.judge import JudgingSettings, judge_record
from nightbench.store.migrations import migrate
from nightbench.store.runs import save_run
from nightbench.verdict.replay import replay
from tests.rigs.nights import measured
from tests.verdict.test_replay import noisy


def run_of(night, *executions, suite="suite"):
    info = RunInfo(f"{suite}-{night}", suite, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=night))
    return record_of(info, Outcome(executions))


def eventful_runs():
    """Steps near each other, a further one, a return, a faint one, gaps, a pool of runners and re-measurements."""
    shapes = [
        [(100, 25), (130, 12), (190, 23)],
        [(100, 27), (140, 33)],
        [(100, 24), (150, 5), (100, 10), (150, 21)],
        [(100, 30), (70, 30)],
        [(100, 45), (160, 15)],
        *[[(100, 60)]] * 5,
    ]
    runners = noisy((1, 60), noise=0.02, seed=99)
    series = [runners * noisy(*shape, noise=0.003, seed=seed) for seed, shape in enumerate(shapes)]
    series.append(noisy((100, 35), (102, 25), noise=0.001))
    for night in range(60):
        first = [
            measured(v[night], f"case{n}", better="lower") for n, v in enumerate(series) if (night + n) % 17
        ]
        again = [
            measured(
                series[4][night] * (1 + attempt / 500),
                "case4",
                better="lower",
                attempt=attempt,
                purpose="confirm",
            )
            for attempt in (2, 3)
            if night == 45
        ]
        yield run_of(night, *first, *again)


@pytest.mark.slow
def test_replaying_and_judging_agree_night_by_night(database):
    runs, ids, news = list(eventful_runs()), {}, set()
    replayed = replay_runs(runs, None, None, None)
    cases = [name.case for name in replayed.names]
    migrate(database)
    for run, night in zip(runs, replay(replayed.series), strict=True):
        with database:
            save_run(database, run)
        judged = judge_record(database, run, JudgingSettings(fail_on_regression="new"))
        with database, database.cursor() as cursor:
            cursor.execute(
                'SELECT "case", state, reason FROM nightbench.verdicts WHERE run_id = %s', [run.run_id]
            )
            assert set(cursor) == {
                (cases[key], each.state, each.reason) for key, each in night.judgements.items()
            }
        found = {(f.kind, c.case, c.after): f.id for f in judged.findings for c in f.changes}
        found |= {
            (f.kind, c.case, c.before): f.id
            for f in judged.findings
            for c in f.changes
            if f.kind == "recovery"
        }
        for event in night.events:
            stored = found[event.notice.kind, cases[event.series], event.notice.change.after]
            assert ids.setdefault(event.finding, stored) == stored
            news.add((event.notice.kind, event.notice.news))
        red = {cases[event.series] for event in night.events if event.notice.kind == "regression"}
        assert {each.case for each in judged.outcome.problems()} == red
        assert ("case4" in red) == (night.number == 45)
        if night.number != 45:
            assert [case for *_, case in judged.follow_up.remeasure] == [
                cases[key] for key in night.remeasure
            ]
    assert len(set(ids.values())) == len(ids) < sum(bool(event.notice.news) for _, event in replayed.events)
    kinds = {("regression", each) for each in ("first", "further", "back")}
    assert news >= {*kinds, ("recovery", None), ("improvement", "first"), ("faint", "first")}


def test_a_change_of_unit_is_followed_or_refused():
    def runs(unit):
        return [run_of(n, measured(2, unit="s") if n < 20 else measured(2000, unit=unit)) for n in range(30)]

    replayed = replay_runs(runs("ms"), None, None, None)
    assert (replayed.events, set(replayed.series[0].history.values)) == ([], {2000})
    with pytest.raises(NightbenchError, match="is in s and later in GB/s"):
        replay_runs(runs("GB/s"), None, None, None)


def test_runs_of_two_suites_are_refused():
    with pytest.raises(NightbenchError, match="2 suites"):
        replay_runs([run_of(0, measured(1)), run_of(0, measured(1), suite="other")], None, None, None)


def command(*arguments, folder):
    return subprocess.run(
        [sys.executable, "-m", "nightbench", "replay", *arguments], cwd=folder, capture_output=True, text=True
    )


def rows_of(done, *columns):
    assert done.returncode == 0, done.stderr
    return [tuple(row[name] for name in columns) for row in csv.DictReader(io.StringIO(done.stdout))]


STEPS = noisy((100, 30), (80, 10), (50, 10)).tolist()


@pytest.mark.slow
def test_a_file_of_series_gives_events_and_a_page_on_which_names_stay_text(tmp_path):
    name = "=<script>x</script>"
    rows = [f"{name},{100 + 2 * at},{value}" for at, value in enumerate([*STEPS, np.nan])]
    (tmp_path / "h.csv").write_text("\n".join(["series,index,value", *reversed(rows)]))
    done = command("h.csv", "--better", "higher", "--html", "h.html", folder=tmp_path)
    assert rows_of(done, "index", "finding", "event", "series", "first_index") == [
        ("164", "1", "regression", f"'{name}", "160"),
        ("184", "2", "worse", f"'{name}", "180"),
    ]
    assert "not finite: 1 value" in done.stderr
    page = (tmp_path / "h.html").read_text()
    assert ("<script" in page, page.count("<svg"), page.count('href="#finding-')) == (False, 1, 2)


@pytest.mark.slow
def test_a_table_that_import_takes_is_replayed_with_its_flags(tmp_path):
    rows = [
        f"{datetime(2026, 1, 1) + timedelta(days=at)};gemm;c{at};{value}" for at, value in enumerate(STEPS)
    ]
    (tmp_path / "h.csv").write_text("\n".join(["Stamp;benchmark;commit;score", *rows]))
    done = command("h.csv", "--map", "time=Stamp", "--better", "higher", folder=tmp_path)
    assert rows_of(done, "index", "event", "first_time", "first_revision")[0] == (
        "32",
        "regression",
        "2026-01-31T00:00:00+00:00",
        "c30",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "add --better lower or --better higher"),
        (["--better", "lower", "--html", "h.csv"], "--html h.csv cannot be written"),
        (["--better", "lower", "--suite", "x"], "name it alone"),
    ],
)
def test_bad_arguments_are_refused_and_the_file_is_kept(tmp_path, arguments, said):
    (tmp_path / "h.csv").write_text("series,index,value\na,1,2\n")
    done = command("h.csv", *arguments, folder=tmp_path)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert (tmp_path / "h.csv").read_text().startswith("series,")
