"""`compare` and `accept`, on made-up results in real run folders and a real Postgres."""

import json
import sys

import pytest

from nightbench.actions.accepting import unaccept
from nightbench.cli.main import main
from nightbench.run.executions import Execution
from tests.rigs.nights import measured
from tests.rigs.server import serving

pytestmark = pytest.mark.slow


@pytest.fixture
def nightbench(monkeypatch, capsys, database_url):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["nightbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    return call


def test_two_runs_are_compared_and_a_missing_case_is_shown(nights, nightbench):
    base = nights.made_up(measured(100), measured(2, "lost"), measured(1, "time", unit="s", better="lower"))
    broken = Execution("rig", "", "lost", "lost", "broken")
    odd = measured(1, "new[x=@all|<b>]")
    candidate = nights.made_up(measured(50), broken, measured(500, "time", unit="ms", better="lower"), odd)

    code, out, _ = nightbench("compare", base.info.run_id, candidate.folder.url, "--format", "json")
    compared = json.loads(out)
    assert (code, compared["regressed"], compared["speedup"]["value"]) == (1, True, pytest.approx(1))
    assert [(each["case"], each["outcome"], each["note"]) for each in compared["series"]] == [
        ("bench", "regressed", None),
        ("lost", "only in base", "broken in candidate"),
        (odd.case, "only in candidate", None),
        ("time", "improved", None),
    ]
    ratio = compared["series"][0]["ratio"]
    assert ratio["low"] < 0.5 < ratio["high"] < 0.51

    markdown = nightbench("compare", base.info.run_id, candidate.info.run_id, "--format", "markdown")[1]
    assert "| new\\[x=@\u200ball\\|\\<b\\>\\] | rig | score |" in markdown
    code, table, _ = nightbench("compare", base.info.run_id, candidate.info.run_id, "--cases", "time")
    assert (code, table.splitlines()[1].split()[:7]) == (
        0,
        ["time", "rig", "score", "1000", "500", "ms", "-50.0%"],
    )

    base.folder.remove()
    assert (
        json.loads(nightbench("compare", base.info.run_id, candidate.folder.url, "--format", "json")[1])
        == compared
    )


def test_parameters_hosts_and_commits_are_compared(nights, nightbench):
    unrelated = nights.made_up(measured(1, "other"))
    nights.seed(
        measured(100, "bench[n=1,type=a]", host="h1", params={"n": "1", "type": "a"}), revision="abcd1234"
    )
    run = nights.made_up(
        *(
            measured(
                level * (host == "h1" or 3),
                f"bench[n=1,type={kind}]",
                host=host,
                params={"n": "1", "type": kind},
            )
            for kind, level in (("a", 100), ("b", 200))
            for host in ("h1", "h2")
        )
    )
    nights.query(
        "UPDATE nightbench_data.runs SET revision = 'beef5678' WHERE run_id = %s RETURNING 1", run.info.run_id
    )
    nights.connection.commit()

    def speedup(*arguments):
        compared = json.loads(nightbench("compare", *arguments, "--format", "json")[1])
        return round(compared["speedup"]["value"], 1), {each["case"] for each in compared["series"]}

    both = {"bench[n=1,type=a]", "bench[n=1,type=b]"}
    assert speedup("--by", "type", "a", "b", "--suite", "suite") == (2, {"bench[n=1]"})
    assert speedup("--by", "host", "h1", "h2", "--run", run.info.run_id) == (3, both)
    assert speedup("--by", "commit", "abcd", "beef", "--suite", "suite") == (1, both)
    for arguments, message in [
        (["--by", "type", "a", "c", "--suite", "suite"], 'no case with the type "c"'),
        (["--by", "typ", "a", "b", "--suite", "suite"], 'did you mean "type"?'),
        (["--by", "commit", "abcd", "ffff", "--suite", "suite"], "--ref ffff"),
        (["--by", "type", "a", "b"], "give either --run or --suite"),
        (["nothing", run.info.run_id], 'there is no run "nothing"'),
        ([unrelated.info.run_id, run.info.run_id], "no series in common"),
    ]:
        code, _, error = nightbench("compare", *arguments)
        assert (code, message in error) == (2, True), error


def test_two_targets_are_compared_whatever_their_hosts_are_called(nights, nightbench):
    other = Execution("cloud", "vm", "bench", "bench", "passed", values=measured(50).values, trended=True)
    run = nights.made_up(measured(100), other)
    code, table, _ = nightbench("compare", "--by", "target", "rig", "cloud", "--run", run.folder.url)
    assert (code, table.splitlines()[-1][:48]) == (1, "cloud against rig: 1 regressed. Speed-up: 0.500 ")


def test_accept_lists_the_open_regressions_and_accepts_one(nights, nightbench):
    nights.seed(measured(100))
    nights.confirmed(80)
    assert nightbench("accept")[1].startswith("1  suite: score of bench on rig regressed")
    assert nightbench("accept", 1)[0] == 2
    code, out, _ = nightbench("accept", 1, "--note", "It's right; 100%s")
    assert (code, out[:32]) == (0, "Accepted score of bench on rig: ")
    assert nights.query("SELECT state, note FROM nightbench.findings") == [("accepted", "It's right; 100%s")]
    assert nightbench("accept")[:2] == (0, "")


def test_a_server_lists_accepts_and_refuses_in_the_same_words(
    nights, nightbench, database, database_url, tmp_path, monkeypatch
):
    nights.seed(measured(100))
    nights.confirmed(80)
    listed = nightbench("accept")
    accepted = nightbench("accept", 1, "--note", "here")
    unaccept(database, 1, "ada")
    monkeypatch.delenv("AIRFLOW_CONN_NIGHTBENCH_DB")
    monkeypatch.setenv("NIGHTBENCH_TOKEN", "of-ada")
    with serving(database_url, tmp_path, edits="another") as url:
        code, _, said = nightbench("accept", 1, "--note", "no right", "--server", url)
        assert (code, "needs the permission to edit" in said) == (2, True)
    with serving(database_url, tmp_path) as url:
        assert nightbench("accept", "--server", url) == listed
        assert "finding 1 has no commits" in nightbench("bisect", 1, "--server", url)[2]
        assert "there is no finding 9" in nightbench("accept", 9, "--note", "?", "--server", url)[2]
        assert "no open case" in nightbench("accept", 1, "--note", "?", "--cases", "x", "--server", url)[2]
        assert nightbench("accept", 1, "--note", "there", "--server", url) == accepted
        assert nightbench("accept", "--server", url)[:2] == (0, "")
    assert nights.query("SELECT accepted_by, note FROM nightbench.findings") == [("ada", "there")]
