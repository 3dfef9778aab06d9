from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from nightbench.actions.pruning import prune
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.profiles import FLAME_GRAPH_FILE, PROFILES_FOLDER
from nightbench.run.remarks import read_remarks
from nightbench.steps.judging.notify import notify, post_to_webhook
from nightbench.steps.load import load
from nightbench.suite.retention import Retention
from tests.pages.visitor import Visitor
from tests.rigs.nights import cases_of, measured, webhook
from tests.rigs.profiles import profiled

pytestmark = pytest.mark.slow

NAMED = "Profile of bench on rig: `decode_block` +40 s of +40 s"


@pytest.fixture
def night(nights, monkeypatch):
    monkeypatch.setattr("nightbench.steps.profiling.rounds._MOST_TURNS", 1)
    # Other tests load the machine, and a disturbed night keeps no profile.
    monkeypatch.setattr("nightbench.steps.judging.judge.disturbed_executions", lambda judged: set())

    def confirmed(extra_s, benchmark=None, **settings):
        (nights.bench.shared / "extra").write_text(str(extra_s))
        run = nights.real({"bench": benchmark or profiled('$(cat "$shared/extra")')}, **settings)
        assert nights.confirm(run) == {}
        return run

    return confirmed


def profile_causes(run):
    return [each for finding in read_findings(run.folder) for each in finding.causes if "rofile" in each]


def test_with_no_source_tonight_is_set_against_the_last_healthy_night(nights, night, database_url):
    nights.seed(measured(100))
    night(0)
    healthy = night(0)
    assert [each.purpose for each in read_outcome(healthy.folder).executions] == ["measure"]
    assert nights.query("SELECT status FROM nightbench.runs ORDER BY started_at DESC LIMIT 1") == [
        ("passed",)
    ]

    run = night(40)
    [cause] = profile_causes(run)
    assert (cause.startswith(NAMED), cause.endswith(f"(against run {healthy.info.run_id})")) == (True, True)
    assert nights.query("SELECT DISTINCT purpose FROM nightbench.results ORDER BY 1") == [
        ("confirm",),
        ("measure",),
    ]
    with webhook() as hook:
        notify(run, nights.connection, {"hook": partial(post_to_webhook, hook.url)})
    assert NAMED in hook.texts[0]

    files = sorted(run.folder.local_path.rglob("*.folded.gz"))
    nights.confirm(nights.judge(run))
    assert (profile_causes(run), sorted(run.folder.local_path.rglob("*.folded.gz"))) == ([cause], files)
    assert profile_causes(night(40)) == [cause]

    page = f"/findings/{read_findings(run.folder)[0].id}"
    nights.connection.commit()
    with Visitor(database_url, nights.bench.folder / "runs") as visitor:
        graph = f"/runs/{run.info.run_id}/flamegraph"
        shown = "on rig: <code>decode_block</code> +40 s of +40 s"
        assert (shown in visitor.page(page), f'src="{graph}#' in visitor.page(page)) == (True, True)
        assert "sandbox allow-scripts" in visitor.get(graph).headers["content-security-policy"]
        assert visitor.get(graph, headers={"logs": "other"}).status_code == 403
        assert "needs the permission to read its DAG's task logs" in visitor.read(page, logs="other")

        settings = run.suite.settings.model_copy(
            update={"retention": Retention(samples="30d", remote="forever")}
        )
        prune(
            settings, nights.connection, nights.bench.credentials, now=datetime.now(UTC) + timedelta(days=31)
        )
        assert not any(
            each.folder.exists(name)
            for each in (healthy, run)
            for name in (PROFILES_FOLDER, FLAME_GRAPH_FILE)
        )
        assert shown in visitor.page(page)
        assert "The flame graph is no longer in its run's folder" in visitor.read(page)


def test_with_a_source_both_commits_are_profiled_and_a_failure_is_made_up_for_the_next_night(
    nights, night, repository
):
    nights.seed(measured(100), revision=repository.commit("Good", extra="0"))
    source = {"source": {"git": "the code"}}
    benchmark = profiled('$(cat "$NIGHTBENCH_SOURCE/extra")')
    assert not night(0, benchmark, **source).folder.exists(PROFILES_FOLDER)

    repository.commit("Bad", extra="40")
    broken = night(0, benchmark | {"profile": {"command": "false", "file": "x"}}, **source)
    assert cases_of(broken)["bench"].reason_code == "regression"
    assert profile_causes(broken) == [
        "No profile of bench on rig: the profiled command ended with exit code 1"
    ]

    [finding] = read_findings(night(0, benchmark, **source).folder)
    assert (finding.causes[0].startswith("The code: "), finding.causes[1].startswith(NAMED)) == (True, True)
    assert not any("No profile" in each for each in finding.causes)


def test_a_night_says_why_it_has_no_profile_and_keeps_its_status(nights, night):
    nights.seed(measured(100))
    without_budget = night(0, confirm={"budget": "0"})
    broken = night(0, profiled(0) | {"profile": {"command": "true", "file": "x"}})
    assert (
        "No profile of bench on rig: there was no room in the confirm budget"
        in read_remarks(without_budget.folder)[0]
    )
    assert "left no file x" in read_remarks(broken.folder)[0]
    assert nights.query("SELECT DISTINCT status FROM nightbench.runs") == [("passed",)]
    night(0, profiled(5))
    assert "none was kept with this `profile` from before the regression" in profile_causes(night(40))[0]


def test_a_cleared_run_gets_another_try_and_a_folders_old_traces_do_not_add_up(nights, night, monkeypatch):
    monkeypatch.setattr("nightbench.steps.profiling.rounds._MOST_TURNS", 3)
    benchmark = profiled('$(cat "$shared/extra")')
    command = f'[ ! -e "$shared/broken" ]; {benchmark["profile"]["command"]}; mkdir -p log; mv stacks log/$$'
    benchmark["profile"] |= {"command": command, "file": "log"}
    nights.seed(measured(100))
    night(0, benchmark)
    (nights.bench.shared / "broken").touch()
    run = night(40, benchmark)
    assert profile_causes(run)[0].startswith("No profile")
    (nights.bench.shared / "broken").unlink()
    run = nights.bench.clear(run)
    load(run, nights.bench.measure(run, "again"), nights.connection)
    nights.confirm(nights.judge(run))
    assert [each.startswith(NAMED) for each in profile_causes(run)] == [True]
    assert not any("No profile" in each for each in read_remarks(run.folder))
