from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from nightbench.actions.accepting import accept
from nightbench.errors import NightbenchError
from nightbench.pages.dags import Dag
from nightbench.pages.digest import start_of
from tests.pages.nights import Nights
from tests.pages.visitor import first
from tests.rigs.server import serving

DIGEST = "/api/v1/digest"
NOW = datetime(2026, 3, 9, tzinfo=UTC)


def sections(page):
    return dict(part.split("\n\n", 1) for part in page.split("\n## ")[1:])


@pytest.mark.slow
def test_it_says_what_is_slower_and_why_and_what_is_broken(visitor):
    page = visitor.page(DIGEST)
    assert page.startswith("# Benchmarks: 1 regression still open, 1 outlier, 4 broken cases\n")
    said = sections(page)
    assert "`gpus`: `tflops` of `train` on `rig`: -" in said["Slower"]
    assert "  - Evidence: The GPU driver is 575.51, against 570.86" in said["Slower"]
    assert "`copy` on `rack/gpu07`: ssh: no route to host" in said["Broken or not running"]
    assert "failed. 7 runs in this period, of which " in said["Suites"]
    assert "not checked" not in page
    assert "gpus" not in visitor.page(DIGEST, dags="fleet")
    assert sections(visitor.page(f"{DIGEST}?since=1h"))["Slower"] == said["Slower"]


@pytest.mark.slow
def test_it_tells_what_recovered_or_was_accepted_in_its_period_and_names_stay_text(newcomer, database):
    suite, odd = Nights(database, newcomer.runs, "s"), "`*a* [b](http://c.invalid) <i>\n# d"
    for ago in reversed(range(20)):
        levels = {"back": 70 if 4 < ago < 9 else 100, "meant": 70 if ago < 3 else 100}
        cases = [suite.measured(name, level, metric=odd, unit=odd) for name, level in levels.items()]
        cases += [suite.measured("open", levels["meant"]), suite.measured("quick", 130 if ago < 4 else 100)]
        suite.add(ago, cases + [suite.broken("b", "exit_code", odd)] * (ago == 0), judged=ago < 10)
    finding = first(
        newcomer.database_url, "SELECT max(finding_id) FROM nightbench.findings WHERE kind = 'regression'"
    )
    accept(database, finding, odd, "grace", "meant")
    page = newcomer.page(DIGEST)
    said = sections(page)
    assert "of `back` on `rig`: it was " in said["Recovered"]
    assert "of `meant` on `rig`: " in said["Accepted"]
    assert "  - Accepted by grace: " in said["Accepted"]
    assert "of `open` on `rig`: " in said["Slower"]
    assert "of `quick` on `rig`: " in said["Faster"]
    tokens = MarkdownIt().parse(page)
    assert {child.type for token in tokens for child in token.children or ()} <= {
        "text",
        "code_inline",
        "softbreak",
    }
    assert sum(token.tag == "h1" for token in tokens) == 2
    assert list(sections(newcomer.page(f"{DIGEST}?since=1h"))) == [
        "Slower",
        "Broken or not running",
        "Accepted",
        "Suites",
    ]


@pytest.mark.slow
def test_it_is_all_clear_only_when_airflow_agrees(newcomer, database, run_command, monkeypatch):
    assert newcomer.page(DIGEST).startswith("# Benchmarks: Nothing has been measured lately\n")
    suite = Nights(database, newcomer.runs, "s")
    suite.add(0, [suite.measured("a", 1)])
    assert newcomer.page(DIGEST).startswith("# Benchmarks: nothing needs you\n")

    newcomer.dags.dags = [Dag("typo", suite_error='unknown key "repeat"')]
    monkeypatch.setenv("NIGHTBENCH_TOKEN", "ada")
    with serving(newcomer.database_url, newcomer.runs, newcomer.dags) as url:
        code, page, _ = run_command("digest", "--since", "7d", "--server", url)
    assert (code, page.splitlines()[0]) == (0, "# Benchmarks: 1 suite invalid")
    assert 'unknown key "repeat"' in sections(page)["Broken or not running"]

    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", newcomer.database_url)
    _, page, _ = run_command("digest")
    assert page.startswith("# Benchmarks: nothing wrong in the stored results\n")
    assert "Airflow's own state was not checked" in page


@pytest.mark.slow
def test_it_tells_of_a_stopped_suite_and_of_lost_hardware(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(4, [suite.measured("a", 100)])
    suite.add(3, [replace(suite.measured("a", 50), kind="EPYC 9654 + 1 x H100")])
    said = sections(newcomer.page(DIGEST))
    assert "`s` is not running. Its run of " in said["Broken or not running"]
    assert "went from EPYC 9654 + 2 x H100 to EPYC 9654 + 1 x H100" in said["Hardware changed"]


@pytest.mark.parametrize(("since", "days"), [("7d", 7), ("36h", 1.5), ("2026-03-01", 8)])
def test_since_is_an_age_or_a_day(since, days):
    assert start_of(since, NOW) == NOW - timedelta(days=days)


@pytest.mark.parametrize("since", ["", "7", "0d", "1w", "2026-03-10", "99999999999d"])
def test_any_other_since_is_refused(since):
    with pytest.raises(NightbenchError, match="such as 7d"):
        start_of(since, NOW)
