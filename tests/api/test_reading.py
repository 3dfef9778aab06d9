"""The lists and what they lead to, as a script asks for them."""

import json
from dataclasses import replace
from typing import get_args

import pytest

from nightbench.store.filters import FindingFilter, RunFilter
from tests.pages.nights import TONIGHT, Nights

pytestmark = pytest.mark.slow


def answer(visitor, path, status=200, **headers):
    response = visitor.get(f"/api/v1/{path}", headers=headers)
    assert response.status_code == status, response.text
    return json.loads(response.text, parse_constant=pytest.fail)


def column(visitor, path, name, **headers):
    return [each[name] for each in answer(visitor, path, **headers)["items"]]


def rows(connection, query):
    with connection, connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall() if cursor.description else None


def train(visitor):
    return column(visitor, "series?case=train&target=rig", "series_id")[0]


def test_items_and_their_schemas_have_exactly_the_columns_of_the_views(visitor, database):
    Nights(database, visitor.runs, "only migrated")
    schemas = answer(visitor, "openapi.json")["components"]["schemas"]
    regression = column(visitor, "findings?kind=regression", "finding_id")[0]
    found = {
        ("runs", "RunItem"): answer(visitor, "runs")["items"],
        ("findings", "FindingItem"): answer(visitor, "findings")["items"],
        ("series", "SeriesItem"): answer(visitor, "series")["items"],
        ("cases", "CaseItem"): answer(visitor, "runs/gpus-0/cases")["items"],
        ("results", "ResultItem"): answer(visitor, "runs/gpus-0/results")["items"],
        ("points", "PointItem"): answer(visitor, f"series/{train(visitor)}/points")["items"],
        ("finding_series", "FindingSeriesItem"): answer(visitor, f"findings/{regression}")["finding_series"],
    }
    kinds = {"text": "string", "boolean": "boolean", "double precision": "number", "jsonb": "object array"}
    kinds |= {"integer": "integer", "bigint": "integer", "timestamp with time zone": "string"}
    for (view, model), items in found.items():
        columns = dict(
            rows(
                database,
                "SELECT column_name, data_type FROM information_schema.columns "
                f"WHERE table_schema = 'nightbench' AND table_name = '{view}'",
            )
        )
        assert set(items[0]) == set(schemas[model]["properties"]) == set(columns), view
        for name, described in schemas[model]["properties"].items():
            assert described.get("anyOf", [described])[0]["type"] in kinds[columns[name]].split(), (
                view,
                name,
            )


def test_the_filters_take_every_state_and_kind_that_can_be_stored(database, tmp_path):
    Nights(database, tmp_path, "only migrated")
    checks = dict(rows(database, "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint"))
    for table, kind, name in (
        ("runs", RunFilter, "status"),
        ("findings", FindingFilter, "state"),
        ("findings", FindingFilter, "kind"),
    ):
        taken = get_args(get_args(kind.model_fields[name].annotation)[0])
        assert set(taken) == set(checks[f"{table}_{name}_check"].split("'")[1::2])


@pytest.mark.parametrize(
    "path", ["suites", "runs", "findings", "series", "runs/gpus-0/cases", "runs/gpus-0/results"]
)
def test_pages_add_up_to_the_whole_list_and_all_know_its_total(visitor, path):
    whole = answer(visitor, path)
    total, size = whole["total"], whole["total"] // 3 + 1
    pages = [answer(visitor, f"{path}?limit={size}&offset={at}") for at in range(0, total + size, size)]
    assert [each for page in pages for each in page["items"]] == whole["items"]
    assert len(whole["items"]) == total > 1
    assert {page["total"] for page in pages} == {total}
    assert pages[-1]["items"] == []


def test_lists_are_filtered_and_ordered(visitor):
    assert column(visitor, "runs?suite=gpus&limit=2", "run_id") == ["gpus-0", "gpus-1"]
    assert column(visitor, "runs?dag_id=gpus&dag_run_id=scheduled/gpus-3%2B00:00", "run_id") == ["gpus-3"]
    assert column(visitor, "runs?trigger=manual&status=failed", "run_id") == ["fleet-0"]
    assert column(visitor, "runs?suite=not-yet", "run_id") == []
    assert column(visitor, f"runs?since={TONIGHT:%FT%T}", "run_id") == ["fleet-0", "gpus-0"]
    assert answer(visitor, f"runs?until={TONIGHT:%FT%TZ}")["total"] == 13
    assert column(visitor, "findings", "kind") == ["outlier", "regression", "suspect"]
    (regression,) = column(visitor, "findings?suite=gpus&state=open", "finding_id")
    assert column(visitor, f"series?finding_id={regression}", "series_id") == [train(visitor)]
    assert column(visitor, "series?state=regressed", "series_id") == [train(visitor)]
    assert column(visitor, "series?suite=fleet&host=gpu03&metric=rate", "case") == ["copy"]
    assert column(visitor, "runs/gpus-0/cases?status=broken", "case") == ["big", "loud"]
    assert column(visitor, "runs/gpus-0/results?case=train&target=hpc", "repeat") == [1, 2, 3]
    assert column(visitor, f"series/{train(visitor)}/points?limit=2", "run_id") == ["gpus-0", "gpus-1"]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("runs?limit=1001", 400, "limit: Input should be less than or equal to 1000"),
        ("runs?limit=0", 400, "limit: Input should be greater than or equal to 1"),
        ("runs?offset=-1", 400, "offset:"),
        (f"runs?offset={2**63}", 400, "offset:"),
        ("runs?suite=a%00", 400, "cannot hold a NUL"),
        ("runs?since=soon", 400, "since:"),
        ("runs?page=2", 400, '"page" is no parameter here; choose from limit, offset,'),
        ("findings?state=opne", 400, "'open', 'recovered', 'accepted' or 'ended'"),
        ("series?state=slow", 400, "should be one of regressed, "),
        ("runs/gpu-0", 404, 'the nearest: "gpus-0"'),
        ("findings/999", 404, "no finding 999"),
        ("series/999999/points", 404, "no series 999999"),
        ("runs/gpus-0/logs?case=loud&file=../../../../run.json", 404, "has no file"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(visitor, path, status, said):
    assert said in answer(visitor, path, status)["detail"]


def test_a_viewer_gets_nothing_of_another_dag_and_no_logs_without_that_right(visitor):
    regression = column(visitor, "findings?kind=regression", "finding_id")[0]
    for path in ("suites", "runs", "findings", "series"):
        page = answer(visitor, path, dags="fleet")
        assert {each["suite"] for each in page["items"]} == {"fleet"}
        assert page["total"] == len(page["items"])
        answer(visitor, path, 401, dags="logged out")
    for path in (
        *(f"runs/gpus-0{rest}" for rest in ("", "/cases", "/results", "/logs?case=loud")),
        f"findings/{regression}",
        f"series/{train(visitor)}/points",
        "trends?suite=gpus&case=train",
    ):
        assert "gpus-1" not in answer(visitor, path, 404, dags="fleet")["detail"]
    assert "task logs" in answer(visitor, "runs/gpus-0/logs?case=loud", 403, logs="fleet")["detail"]
    assert answer(visitor, "runs/gpus-0", logs="fleet")["remarks"] is None
    assert "A regression has lasted" in answer(visitor, "runs/gpus-0")["remarks"][0]


def test_what_another_dag_measured_in_the_same_suite_stays_hidden(newcomer, database):
    suite = Nights(database, newcomer.runs, "shared")
    for ago in range(12, 2, -1):
        suite.add(ago, [suite.measured("a", 100)], judged=ago == 3)
    for ago in (2, 1, 0):
        suite.add(ago, [suite.measured("a", 50), suite.measured("private", 7)], dag_id="theirs")
    assert column(newcomer, "series", "state")[0] == "regressed"
    (series,) = answer(newcomer, "series", dags="shared")["items"]
    assert (series["case"], series["state"], series["value"], series["run_id"]) == (
        "a",
        "not judged",
        None,
        None,
    )
    assert answer(newcomer, "series?state=regressed", dags="shared")["total"] == 0
    assert answer(newcomer, "findings", dags="shared")["total"] == 0
    assert answer(newcomer, f"series/{series['series_id']}/points", dags="shared")["total"] == 10
    (trend,) = answer(newcomer, "trends?suite=shared&case=*", dags="shared")["items"]
    assert (trend["state"], trend["total_points"]) == ("not judged", 10)
    answer(
        newcomer,
        f"series/{column(newcomer, 'series?case=private', 'series_id')[0]}/points",
        404,
        dags="shared",
    )


def test_why_a_case_broke_in_a_run_of_another_dag_stays_hidden(newcomer, database):
    suite = Nights(database, newcomer.runs, "shared")
    suite.add(1, [suite.measured("a", 100)])
    suite.add(0, [suite.broken("a", "exit_code", "their words")], dag_id="theirs")
    for path in ("series", "trends?suite=shared&case=a"):
        (reason,) = column(newcomer, path, "reason", dags="shared")
        assert "their words" not in reason


def test_a_run_has_its_standing_cases_their_numbers_and_its_findings(newcomer, database, visitor):
    shown = answer(visitor, "runs/gpus-0")
    assert (shown["status"], shown["counts"]) == ("failed", {"failed": 1, "broken": 2, "passed": 8})
    assert [each["kind"] for each in shown["findings"]] == ["regression"]
    assert shown["cases"][0]["numbers"][0]["value"] == pytest.approx(400, rel=0.02)
    suite = Nights(database, newcomer.runs, "again")
    wide = replace(suite.measured("a", 5), attempt=2)
    values = tuple(each._replace(labels=f'{{"n": "{n}"}}') for n in range(5) for each in wide.values)
    suite.add(0, [suite.broken("a", "timeout", "too slow"), replace(wide, values=values)])
    (case,) = answer(newcomer, "runs/again-0")["cases"]
    assert (case["attempt"], case["numbers"][2]["labels"], case["more_numbers"]) == (2, {"n": "2"}, 2)
    assert column(newcomer, "runs/again-0/cases?standing=false", "status") == ["broken"]


def test_numbers_that_json_lacks_are_null_and_times_are_utc_in_any_database(newcomer, database):
    suite = Nights(database, newcomer.runs, "odd")
    suite.add(0, [suite.measured("a", 5)])
    rows(
        database,
        "UPDATE nightbench_data.points SET value = 'NaN', high = 'Infinity';"
        "UPDATE nightbench_data.verdicts SET value = '-Infinity'; UPDATE nightbench_data.results SET value = 'NaN';"
        f"ALTER DATABASE {database.info.dbname} SET timezone = 'Asia/Tokyo'",
    )
    (series,) = answer(newcomer, "series")["items"]
    (point,) = answer(newcomer, f"series/{series['series_id']}/points")["items"]
    assert (series["value"], point["value"], point["high"]) == (None, None, None)
    assert point["started_at"] == f"{TONIGHT:%FT%TZ}"
    assert column(newcomer, "runs/odd-0/results", "value") == [None] * 3
    assert answer(newcomer, "runs/odd-0")["cases"][0]["numbers"][0]["value"] is None
    assert column(newcomer, "trends?suite=odd&case=a", "points")[0][0]["value"] is None


def test_the_schema_types_each_answer_and_promises_no_status_that_is_never_sent(visitor):
    paths = answer(visitor, "openapi.json")["paths"]
    for path in ("/runs", "/findings", "/series", "/runs/{run_id}", "/runs/{run_id}/logs", "/trends"):
        responses = paths[path]["get"]["responses"]
        assert set(responses) == {"200", "4XX", "503"}
        assert all("$ref" in each["content"]["application/json"]["schema"] for each in responses.values())
