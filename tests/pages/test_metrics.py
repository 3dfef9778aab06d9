import contextlib
import re
from datetime import UTC, datetime

import httpx
import psycopg2
import pytest

from nightbench.pages.dags import Dag
from tests.pages.nights import TONIGHT, Nights
from tests.rigs.dags import PATIENCE_S, nightbench, query
from tests.rigs.nights import measured, seed
from tests.rigs.prometheus import scraping
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow


def samples(visitor, **headers):
    found = re.findall(r"^nightbench_(.*) (-?\d+)$", visitor.page("/metrics", **headers), re.M)
    return {name: int(value) for name, value in found}


def test_each_suite_has_its_last_run_its_age_and_its_findings_with_zeros(visitor):
    before, found = datetime.now(UTC), samples(visitor)
    assert found['last_run_status{suite="gpus",status="failed"}'] == 1
    assert found['last_run_status{suite="gpus",status="passed"}'] == 0
    assert found['last_run_timestamp_seconds{suite="gpus"}'] == TONIGHT.timestamp()
    assert -1 <= found['last_run_age_seconds{suite="gpus"}'] - (before - TONIGHT).total_seconds() < 600
    assert found['last_run_cases{suite="fleet",status="broken"}'] == 2
    assert found['open_findings{suite="gpus",kind="regression"}'] == 1
    assert found['open_findings{suite="fleet",kind="regression"}'] == 0
    assert found['needs_attention{severity="critical"}'] == 1


def test_they_need_the_login_and_keep_to_its_dags(visitor):
    assert visitor.get("/metrics", headers={"dags": "logged out"}).status_code == 401
    assert "gpus" not in visitor.page("/metrics", dags="fleet")
    assert samples(visitor, dags="none") == {
        'needs_attention{severity="critical"}': 0,
        'needs_attention{severity="warning"}': 1,
    }


def test_an_invalid_suite_needs_attention_though_every_run_passed(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(0, [suite.measured("a", 1)])
    assert not any(value for name, value in samples(newcomer).items() if name.startswith("needs"))
    newcomer.dags.dags = [Dag("typo", suite_error="unknown key")]
    found = samples(newcomer)
    assert (
        found['suite_trouble{suite="typo",kind="invalid"}']
        == found['needs_attention{severity="critical"}']
        == 1
    )


def test_a_name_stays_inside_its_label(newcomer, database):
    seed(database, 'a"}1\\\nb', [measured(1)], nights=1)
    with database, database.cursor() as cursor:
        cursor.execute("UPDATE nightbench_data.runs SET dag_id = 'plain'")
    assert samples(newcomer)[r'last_run_cases{suite="a\"}1\\\nb",status="passed"}'] == 1


def test_prometheus_alerts_on_a_pushed_regression_until_it_is_accepted(stack, tmp_path, monkeypatch):
    with contextlib.closing(psycopg2.connect(stack.database_url)) as connection:
        seed(connection, "scraped", [measured(100)])
    login = dict(zip(("username", "password"), stack.login, strict=True))
    token = httpx.post(f"{stack.url}/auth/token", json=login, trust_env=False, timeout=60).json()[
        "access_token"
    ]
    monkeypatch.setenv("NIGHTBENCH_TOKEN", token)
    said = {"suite": "scraped", "format": "csv", "case": "bench", "target": "rig"}
    (tmp_path / "nightbench.token").write_text("expired\n")
    (tmp_path / "out.csv").write_text("score\n70\n")

    def push(build):
        return stack.api().nightbench(
            "POST", "pushes", params=said | {"build": build}, content=b"score\n70\n"
        )

    with scraping(stack.url, tmp_path) as ask:
        assert any(push(build)["status"] == "failed" for build in range(4))
        flags = [f"--{name}={value}" for name, value in said.items()]
        done = nightbench(stack, "push", tmp_path / "out.csv", *flags, "--server", stack.url)
        assert (done.returncode, "score regressed by" in done.stdout) == (1, True), done.stderr
        digest = nightbench(stack, "digest").stdout
        assert "`scraped`: `score` of `bench` on `rig`: -" in digest or "more, which" in digest
        assert "was not checked" not in digest

        wait_until(lambda: ask('ALERTS{alertname="BenchmarksUnseen"}'), PATIENCE_S, 0.2)
        (tmp_path / "nightbench.token").write_text(f"{token}\n")
        firing = 'ALERTS{alertname="BenchmarkRegressed",suite="scraped",alertstate="firing"}'
        wait_until(
            lambda: ask(firing) and ask('ALERTS{alertname="BenchmarksNeedAttention"}'), PATIENCE_S, 0.2
        )
        opened = "SELECT finding_id FROM nightbench.findings WHERE suite = 'scraped' AND state = 'open'"
        for (finding,) in query(stack, f"{opened} AND kind = 'regression'"):
            stack.api().nightbench("POST", f"findings/{finding}/accept", json={"note": "meant"})
        assert push("accepted")["status"] == "passed"
        wait_until(
            lambda: ask('nightbench_open_findings{suite="scraped",kind="regression"} == 0'), PATIENCE_S, 0.2
        )
        wait_until(lambda: ask(firing) == [], PATIENCE_S, 0.2)
