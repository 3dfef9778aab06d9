import asyncio
import csv
import io
from datetime import UTC, datetime

import pytest

from nightbench.actions.bisecting import bisect, open_bisection, record_answer
from nightbench.errors import NightbenchError
from nightbench.run.executions import Outcome
from nightbench.run.findings import read_findings
from nightbench.run.follow_up import read_follow_up
from nightbench.run.record import AGENT_FILE
from nightbench.run.tables import write_outcome
from nightbench.steps.load import load
from tests.rigs.nights import measured
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow

AT = datetime(2026, 3, 2, tzinfo=UTC)
BENCHMARKS = {
    "bench": {
        "command": SCORE.format('"$(cat "$NIGHTBENCH_SOURCE/built")"'),
        "metrics": {"score": {"better": "higher"}},
    }
}


def regress(nights, repository, scores, **settings):
    """A regression over commits with these scores, of which an empty one does not build."""
    commits = [repository.commit(f"Change {n}", score=str(score)) for n, score in enumerate(scores)]
    nights.seed(measured(100), revision=commits[0])
    source = {"git": "the code", "build": "test -s score; cp score built"}
    settings = {"benchmarks": BENCHMARKS, "source": source, **settings}
    return nights.confirmed(80, revision=commits[-1], settings=settings), commits


def search(nights, run, budget_s=None, owner="someone"):
    number = read_findings(run.folder)[0].id
    bisection = open_bisection(nights.connection, number, owner, AT, budget_s, automatic=False)
    assert asyncio.run(bisect(bisection, nights.bench.credentials)) == {}
    return bisection, record_answer(bisection, nights.connection)


def test_a_run_that_was_cleared_is_bisected_with_its_mended_suite(nights, repository):
    commits = [repository.commit(f"Change {n}", score=score) for n, score in enumerate(["100", "80"])]
    nights.seed(measured(100), revision=commits[0])
    source = {"git": "the code", "build": "cp score built"}
    run = nights.bench.open({"bench": {"command": "false"}}, source=source)
    run = nights.bench.clear(run, BENCHMARKS, source=source)
    again = [measured(80, attempt=n, purpose="confirm", revision=commits[1], snapshot=2) for n in (2, 3)]
    write_outcome(run, outcome := Outcome((measured(80, revision=commits[1], snapshot=2), *again)))
    load(run, outcome, nights.connection)
    assert search(nights, nights.judge(run))[1].commits == (commits[1],)


def test_the_first_bad_commit_is_named_and_stays_with_the_finding(nights, repository):
    run, commits = regress(nights, repository, [100, 100, 80, 80], bisect=True)
    assert read_follow_up(run.folder).bisect == (read_findings(run.folder)[0].id,)
    bisection, answer = search(nights, run)
    assert answer.text == f"The first bad commit is {commits[2][:10]}: Change 2"
    assert nights.query("SELECT first_bad_commit, blame FROM nightbench.findings") == [(commits[2], "code")]
    table = bisection.folder.read("results.csv")
    assert {row["purpose"] for row in csv.DictReader(io.StringIO(table.decode()))} == {"bisect"}

    assert search(nights, run)[0].folder.read("results.csv") == table
    assert search(nights, run, 0.001, "in a hurry")[1].text.endswith("its time ran out")
    assert read_findings(nights.judge(run).folder)[0].causes[0] == answer.text
    tomorrow = nights.made_up(measured(80, revision=commits[-1]), source={"git": "the code"}, bisect=True)
    assert read_findings(tomorrow.folder)[0].causes[0] == answer.text
    assert not read_follow_up(tomorrow.folder).wants_measuring()
    assert read_follow_up(tomorrow.folder).bisect == ()


def test_commits_that_do_not_build_make_it_a_range(nights, repository):
    run, commits = regress(nights, repository, [100, "", 80])
    assert read_follow_up(run.folder).bisect == ()
    _, answer = search(nights, run)
    assert answer.commits == (commits[1], commits[2])
    assert answer.text.endswith("1 of them did not build or run")


def test_no_commit_is_named_when_the_good_one_is_slow_too(nights, repository):
    _, answer = search(nights, regress(nights, repository, [80, 80, 80])[0])
    assert (answer.commits, answer.blame) == ((), "machine")


def test_a_finding_with_no_commits_is_refused(nights):
    nights.seed(measured(100))
    with pytest.raises(NightbenchError, match="its runs had no source"):
        search(nights, nights.confirmed(80))


def test_a_night_from_before_an_upgrade_is_bisected_with_the_present_agent(nights, repository):
    run, commits = regress(nights, repository, [100, 80])
    run.folder.write(AGENT_FILE, "an agent that knows no pairs")
    assert search(nights, run)[1].commits == (commits[1],)
