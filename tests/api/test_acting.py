"""The actions that need no Airflow, and what all of them refuse. `tests/pages/test_acting.py` has the rest."""

import re

import pytest

from nightbench.api.dag_runs import choice_of
from nightbench.suite.identity import matches_case
from tests.pages.nights import MARKUP, Nights
from tests.pages.visitor import first

slow = pytest.mark.slow


@pytest.fixture
def suite(newcomer, database, monkeypatch):
    """Since four nights ago, `big` is 40% slower and `small` 20%."""
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(newcomer.runs))
    made = Nights(database, newcomer.runs, "s")
    for ago in range(24, 9, -1):
        night(made, ago, *((60, 80) if ago < 14 else (100, 100)), judged=ago < 15)
    return made


def night(suite, ago, big, small, **options):
    suite.add(ago, [suite.measured("big", big), suite.measured("small", small)], **options)


def rows(database, statement):
    with database, database.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def finding_of(visitor):
    return first(
        visitor.database_url, "SELECT max(finding_id) FROM nightbench.findings WHERE kind = 'regression'"
    )


def post(visitor, action, status=200, finding=None, **body):
    response = visitor.post(f"/api/v1/findings/{finding or finding_of(visitor)}/{action}", json=body)
    assert response.status_code == status, response.text
    return response.json()


@slow
def test_the_part_that_stays_open_has_its_own_size_and_is_accepted_by_nobody(newcomer, database, suite):
    accepted = post(newcomer, "accept", note="new layout", cases="big")
    assert [(each["case"], each["state"]) for each in accepted["items"]] == [("big", "accepted")]
    [(state, title)] = rows(
        database, "SELECT state, title FROM nightbench.findings WHERE kind = 'regression'"
    )
    assert state == "open"
    assert re.fullmatch(r"tflops of small on rig regressed: -(19|20)\.\d%", title)
    for path in ("/", "/runs/s-10", newcomer.series("small"), newcomer.case("s-10", "small")):
        assert title in newcomer.read(path)
        assert "Accepted by" not in newcomer.read(path)
    for path in (newcomer.series("big"), newcomer.case("s-10", "big")):
        assert "Accepted by ada: new layout" in newcomer.read(path)
        assert title not in newcomer.read(path)


@slow
def test_undoing_after_further_nights_is_as_if_it_had_never_been_accepted(newcomer, database, suite):
    number = finding_of(newcomer)
    post(newcomer, "assign", owner="grace")
    post(newcomer, "accept", note="all intended")
    for ago in (9, 8, 7):
        night(suite, ago, 60, 80)
    assert rows(database, "SELECT status FROM nightbench.runs WHERE run_id = 's-7'") == [("passed",)]
    [undone] = post(newcomer, "unaccept", cases="small")["items"]
    assert (undone["case"], undone["state"]) == ("small", "open")
    night(suite, 6, 60, 80)
    assert dict(rows(database, 'SELECT "case", state FROM nightbench.series')) == {
        "big": "stable",
        "small": "regressed",
    }
    assert rows(
        database, "SELECT DISTINCT \"case\" FROM nightbench.cases WHERE run_id = 's-8' AND status = 'failed'"
    ) == [("small",)]
    assert rows(
        database, "SELECT finding_id, state, owner FROM nightbench.findings WHERE kind = 'regression'"
    ) == [(number, "open", "grace")]
    assert rows(database, "SELECT acted_by, action, detail FROM nightbench.actions ORDER BY acted_at") == [
        ("ada", "assign", "grace, no ticket"),
        ("ada", "accept", "2 series: all intended"),
        ("ada", "unaccept", "1 series; 3 later runs judged again"),
    ]


@slow
def test_steps_are_undone_together_or_the_later_first(newcomer, database, suite):
    earlier = finding_of(newcomer)
    for ago in range(9, 4, -1):
        night(suite, ago, 60, 80)
    for ago in range(4, 0, -1):
        night(suite, ago, 30, 80)
    later, states = (
        finding_of(newcomer),
        "SELECT state FROM nightbench.finding_series WHERE \"case\" = 'big' AND kind = 'regression'",
    )
    [notice] = post(newcomer, "accept", finding=later, note="both")["notices"]
    assert f"earlier step in finding {earlier}" in notice
    assert f"and finding {earlier} with it: both" in newcomer.read(f"/findings/{later}")
    assert rows(database, states) == [("accepted",)] * 2
    post(newcomer, "unaccept", finding=earlier)
    assert rows(database, states) == [("open",)] * 2
    post(newcomer, "accept", finding=earlier, note="one")
    post(newcomer, "accept", finding=later, note="two")
    assert f"in finding {later}" in post(newcomer, "unaccept", 400, earlier)["detail"]


@slow
def test_what_is_wrong_is_named_and_changes_nothing(newcomer, database, suite):
    refused = [
        ("accept", {}, "note: Field required"),
        ("accept", {"note": " "}, "the note is empty"),
        ("accept", {"note": "a\0"}, "note: "),
        ("accept", {"note": "n" * 1001}, "at most 1000 characters"),
        ("accept", {"note": "n", "case": "big"}, "case: Extra inputs"),
        ("accept", {"note": "n", "cases": "none"}, 'matches "none"'),
        ("accept", {"note": "n", "series": []}, "no series was chosen"),
        ("accept", {"note": "n", "series": [10**30]}, "has no series"),
        ("unaccept", {}, "nothing to undo"),
        ("assign", {"ticket": "javascript:alert(1)"}, "not a link"),
        ("bisect", {}, "has no commits"),
    ]
    for action, body, said in refused:
        assert said in post(newcomer, action, 400, **body)["detail"]
    post(newcomer, "accept", 404, finding=999, note="n")
    assert rows(database, "SELECT * FROM nightbench.actions") == []
    assert rows(database, "SELECT state FROM nightbench.findings WHERE kind = 'regression'") == [("open",)]


@slow
def test_an_owner_and_a_ticket_are_set_one_at_a_time_and_stay_text(newcomer, suite):
    ticket = f"https://tickets.example/1?{MARKUP}"
    post(newcomer, "assign", owner=MARKUP)
    assert post(newcomer, "assign", ticket=ticket) == {"owner": MARKUP, "ticket": ticket}
    for path in ("/", f"/findings/{finding_of(newcomer)}"):
        assert f"owner: {MARKUP}" in newcomer.read(path)
        assert MARKUP not in newcomer.page(path)
    assert post(newcomer, "assign", owner="") == {"owner": None, "ticket": ticket}


@slow
def test_every_action_needs_the_right_to_edit_and_a_request_of_our_own(visitor):
    number = first(
        visitor.database_url,
        "SELECT finding_id FROM nightbench.findings WHERE suite = 'gpus' AND kind = 'regression'",
    )
    routes = visitor.get("/api/v1/openapi.json").json()["paths"]
    paths = [path for path in routes if "actions" in routes[path].get("post", {}).get("tags", ())]
    assert len(paths) == 7
    refusals = [
        ({"dags": "logged out"}, 401),
        ({"dags": "fleet"}, 404),
        ({"edits": "fleet"}, 403),
        ({"authorization": ""}, 403),
        ({"authorization": "Basic YTpi"}, 403),
        ({"x-requested-with": "a page", "sec-fetch-site": "cross-site"}, 403),
        ({"x-requested-with": "a page", "sec-fetch-site": "same-site"}, 403),
    ]
    for path in paths:
        address = "/api/v1" + re.sub(r"\{run_id\}", "gpus-0", path).format(finding_id=number)
        body = {"note": "n"} if path.endswith("/accept") else {}
        for headers, status in refusals:
            assert visitor.post(address, json=body, headers=headers).status_code == status, (path, headers)
    assert first(visitor.database_url, "SELECT count(*) FROM nightbench.actions") == 0
    for path in (f"/findings/{number}", "/runs/gpus-0"):
        assert "data-action" in visitor.page(path)
        assert "data-action" not in visitor.page(path, edits="fleet")


@pytest.mark.parametrize(
    ("cases", "chosen"),
    [
        (["a[n=1]"], ["a[n=1]"]),
        (["a[n=1]::test_x", "a[n=1]::test_y"], ["a[n=1]"]),
        (["a[n=1]", "a[n=16]"], ["a[n=1]", "a[n=16]"]),
    ],
)
def test_measuring_again_chooses_the_findings_cases(cases, chosen):
    choice = choice_of([{"target": "rig", "benchmark": "a", "case": case} for case in cases])
    assert (choice["targets"], choice["benchmarks"]) == (["rig"], ["a"])
    assert [
        case for case in ("a[n=1]", "a[n=16]", "a[n=2]") if matches_case(choice["cases"], "a", case)
    ] == chosen


@slow
def test_a_second_dag_of_the_suite_gives_no_rights_and_no_all_clear(newcomer, suite):
    night(suite, 9, 60, 80, dag_id="mine")
    path = f"/api/v1/findings/{finding_of(newcomer)}"
    for action, body in (("accept", {"note": "n"}), ("unaccept", {})):
        refused = newcomer.post(f"{path}/{action}", json=body, headers={"edits": "mine"})
        assert (refused.status_code, 'edit the DAG "s"' in refused.json()["detail"]) == (403, True)
    assert "s has an open finding that you may not see" in newcomer.read("/", dags="s")
    assert "may not see" not in newcomer.read("/")
