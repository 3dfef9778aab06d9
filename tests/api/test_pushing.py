import asyncio
import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import psycopg2
import pytest

from nightbench.actions import pushing
from nightbench.actions.forgetting import forget, named_runs
from nightbench.importing.upload import MAX_UPLOAD_BYTES
from nightbench.locations import shipped
from nightbench.readers.registry import built_in
from tests.pages.visitor import first
from tests.rigs.nights import Nights, measured
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow

ROUTE = "/api/v1/pushes"
CONFIRMED = ("measure", "confirm", "confirm")
GEMM = {
    "command": "true",
    "matrix": {"size": [1, 2]},
    "metrics": {"score": {"better": "higher", "min": 50, "unit": "GB/s"}, "wall_time": {"max": 1}},
}


class Sender:
    def __init__(self, visitor):
        self.visitor = visitor

    def send(self, content, headers=None, **said):
        content = f"score\n{content}\n" if isinstance(content, int | float) else content
        said = {"suite": "suite", "format": "csv", **said}
        return self.visitor.post(ROUTE, params=said, content=content, headers=headers)

    def __call__(self, content, **said):
        response = self.send(content, **said)
        assert response.status_code == 200, response.text
        return response.json()

    def history(self, **said):
        dice, now = random.Random(3), datetime.now(UTC)
        for age in range(12, 0, -1):
            self(dice.gauss(100, 0.5), time=(now - timedelta(days=age)).isoformat(), better="higher", **said)

    def until_failed(self, **said):
        return next(r for n in range(4) if (r := self(70 + n / 10, **said))["status"] == "failed")

    def one(self, query, *values):
        return first(self.visitor.database_url, query, *values)

    def stored(self):
        tables = ("runs", "series", "results", "pushes")
        return [self.one(f"SELECT count(*) FROM nightbench_data.{table}") for table in tables]


@pytest.fixture
def push(newcomer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    newcomer.get("/runs")
    return Sender(newcomer)


@pytest.fixture
def nights(database, tmp_path):
    return Nights(Bench(tmp_path, local_target(tmp_path)), database)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "include/suites").mkdir(parents=True)
    return Bench(tmp_path / "include/suites", local_target(tmp_path))


def test_a_push_is_a_run_that_says_who_sent_it(push):
    receipt = push(7, case="gemm[size=4]", target="win", host="a", commit="abc123", build="41")
    assert (receipt["stored"], receipt["status"], receipt["states"]) == (True, "passed", {"not judged": 1})
    assert receipt["remarks"][0].startswith("No file in include/suites/ has the suite suite, so the format's")
    assert (
        receipt["remarks"][1]
        == "With no direction, score cannot regress; give --better with the next results."
    )
    row = "SELECT concat_ws(' ', target, host, \"case\", params, revision, value) FROM nightbench.results"
    assert push.one(row) == 'win a gemm[size=4] {"size": "4"} abc123 7'
    assert push.one("SELECT pushed_by FROM nightbench_data.pushes WHERE pushed_at <= now()") == "ada"
    page = push.visitor.read(f"/runs/{receipt['run_id']}")
    assert "build 41" in page
    assert "Pushed by ada at 20" in page
    assert "gemm[size=4]" in push.visitor.read(push.visitor.case(receipt["run_id"], "gemm[size=4]", "win"))


def test_a_lasting_drop_fails_and_so_does_sending_it_again_until_it_recovers(push):
    push.history()
    failed = push.until_failed()  # The direction is that of the stored series.
    assert failed["reason"].startswith("score regressed by -")
    assert "(open, new): score of csv on pushed regressed" in failed["findings"][0]
    again = push(push.one("SELECT value FROM nightbench.points WHERE run_id = %s", failed["run_id"]))
    assert again | {"remarks": failed["remarks"]} == failed | {"stored": False}
    assert [push(100 + n / 10)["status"] for n in range(4)][-1] == "passed"
    assert push.one("SELECT state FROM nightbench.findings WHERE kind = 'regression'") == "recovered"


def test_the_suite_file_gives_units_limits_and_cases(push, project):
    project.write({"gemm": GEMM})
    low = push("score (MB/s)\n40000\n", case="gemm[size=1]")
    assert (low["status"], low["reason"]) == ("failed", "score is 40 GB/s, below the minimum of 50 GB/s")
    assert low["remarks"] == [
        "Metrics, limits and fail_on_regression are those of the suite file suite.yaml.",
        "Note: not checked, since only a night measures it: wall_time.",
    ]
    assert push(1, case="other")["remarks"][0].startswith("There is no benchmark other in the suite file")
    before = push.stored()
    for content, said, why in (
        (60, {}, "choose with --case: gemm[size=1]"),
        (60, {"case": "gemm[size=3]"}, "no case gemm[size=3]"),
        ("speed\n60\n", {"case": "gemm[size=1]"}, 'it gave no metric "score"; found speed'),
        ("score (s)\n60\n", {"case": "gemm[size=1]"}, "measures something else"),
    ):
        assert why in push.send(content, **said).json()["detail"]
    project.write({"gemm": GEMM | {"repeat": 2}})
    assert 'unknown key "repeat"' in push.send(60, case="gemm[size=1]").json()["detail"]
    assert push.stored() == before


def test_a_regex_takes_the_patterns_of_the_suite(push, project):
    assert "regex needs patterns" in push.send("took 3 ms", format="regex").json()["detail"]
    project.write(
        {"b": {"command": "true", "results": {"format": "regex", "patterns": {"t": r"took (\d+)"}}}}
    )
    assert push("took 3 ms", format="regex")["case"] == "b on pushed"


def test_without_its_file_a_suite_is_as_its_last_night_had_it(push, nights, tmp_path):
    run = nights.made_up(measured(100), benchmarks={"bench": GEMM | {"matrix": {}}})
    (tmp_path / run.info.run_id).symlink_to(tmp_path / "runs" / run.info.run_id)
    receipt = push(40)
    assert (receipt["case"], receipt["status"]) == ("bench on pushed", "failed")
    assert receipt["remarks"][0].endswith(f"the suite as run {run.info.run_id} had it.")


def test_nights_and_pushes_leave_each_others_findings_alone(push, nights):
    nights.seed(measured(100))
    push.history(case="ci")
    night = nights.made_up(
        *(measured(80, attempt=n, purpose=p) for n, p in enumerate(CONFIRMED, 1)), judged=False
    )
    push.until_failed(case="ci")
    opened = "SELECT \"case\" FROM nightbench.finding_series WHERE kind = 'regression' AND state = 'open' ORDER BY 1"
    nights.judge(night)  # It began before those pushes.
    assert nights.query(opened) == [("bench",), ("ci",)]
    nights.made_up(measured(80))
    assert nights.query(opened) == [("bench",), ("ci",)]
    push(70, case="ci", build="later")
    assert nights.query(opened) == [("bench",), ("ci",)]


def test_the_same_bytes_are_new_with_another_build_or_on_another_night(push, database):
    builds = [None, None, "1", "1", "2"]
    assert [push(5, **{"build": b} if b else {})["stored"] for b in builds] == [
        True,
        False,
        True,
        False,
        True,
    ]
    with database, database.cursor() as cursor:
        cursor.execute("UPDATE nightbench_data.pushes SET pushed_at = pushed_at - interval '1 day'")
    assert not push(5, build="1")["stored"]
    assert "The same bytes were pushed at" in push(5)["remarks"][1]
    assert push.stored() == [4, 1, 4, 4]


def test_of_several_sent_at_once_one_is_stored(push, monkeypatch):
    together, lock = threading.Barrier(4, timeout=60), pushing.lock_suite
    monkeypatch.setattr(pushing, "lock_suite", lambda *given: (together.wait(), lock(*given)))
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(push, [5] * 4))
    assert sorted(each["stored"] for each in receipts) == [False, False, False, True]
    assert push.stored() == [1, 1, 1, 1]


def test_one_time_takes_many_cases_but_one_result_of_each(push, database):
    at = "2025-01-01T02:00:00Z"
    mistaken = push(1, case="a", time=at)["run_id"]
    push(1, case="b", time=at)
    assert push.one("SELECT count(DISTINCT started_at) FROM nightbench.runs") == 2
    assert f"run {mistaken} has other results" in push.send(2, case="a", time=at).json()["detail"]
    forget(database, named_runs(database, [mistaken]))
    assert push(2, case="a", time=at)["stored"]
    assert "changes no finding" in push(3, case="a", time="2024-01-01T00:00:00Z")["remarks"][1]


def test_a_bad_upload_stores_nothing(push):
    for content, said, why in (
        (b"", {}, "the output is empty"),
        (b"Segmentation fault\n", {"format": "fio"}, "no fio results"),
        (b'{"results": [{"command": "a", "mean"', {"format": "hyperfine"}, "nothing was stored"),
        (b"[" * 100_000, {"format": "json"}, "nothing was stored"),
        (b"score\n1e300\n", {}, "no usable value"),
        (1, {"format": "cvs"}, 'did you mean "csv"'),
        (1, {"suite": "../x"}, "is not a name"),
        (1, {"build": "a\0b"}, "printable"),
        (1, {"time": "2999-01-01T00:00:00Z"}, "between 1970 and now"),
        (1, {"comit": "abc"}, "comit"),
    ):
        response = push.send(content, **said)
        assert (response.status_code, why in response.json()["detail"]) == (400, True), response.text
    assert push.stored() == [0, 0, 0, 0]


def test_a_failure_while_judging_stores_nothing(push, monkeypatch):
    judge = pushing.judge_record

    def interrupted(*given):
        judge(*given)
        raise psycopg2.OperationalError

    monkeypatch.setattr(pushing, "judge_record", interrupted)
    assert push.send(1).status_code == 503
    assert push.stored() == [0, 0, 0, 0]


def _streamed(app, headers):
    """The status, and how many megabytes of an endless body were taken."""
    taken = []

    async def endless():
        while True:
            taken.append(1)
            yield b"1" * 10**6

    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as client:
            said, signed = {"suite": "suite", "format": "csv"}, {"authorization": "Bearer a", **headers}
            return await client.post(ROUTE, params=said, content=endless(), headers=signed)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, send()).result().status_code, len(taken)


def test_the_body_is_read_only_with_the_rights_and_only_up_to_the_limit(push):
    huge, app = {"content-length": str(MAX_UPLOAD_BYTES + 1)}, push.visitor.app
    assert _streamed(app, huge | {"dags": "logged out"}) == (401, 0)
    assert _streamed(app, huge | {"edits": "other"}) == (403, 0)
    assert _streamed(app, huge | {"dags": "other"}) == (403, 0)
    assert _streamed(app, huge | {"authorization": ""}) == (403, 0)
    assert _streamed(app, huge) == (413, 0)
    assert _streamed(app, {}) == (413, MAX_UPLOAD_BYTES // 10**6 + 1)
    assert push.stored() == [0, 0, 0, 0]


def test_a_suite_that_another_dag_runs_needs_the_right_to_edit_that_dag(push, nights, database):
    nights.made_up(measured(100))
    with database, database.cursor() as cursor:
        cursor.execute("UPDATE nightbench_data.runs SET dag_id = 'release'")
    for permitted, lacking in (("suite", "release"), ("release", "suite")):
        assert f'edit the DAG "{lacking}"' in push.send(1, {"edits": permitted}).json()["detail"]
    assert push.stored()[-1] == 0
    assert push.send(1, {"edits": "suite release"}).status_code == 200


def test_the_server_answers_others_while_it_reads_a_file(push, monkeypatch):
    reading, answered, read = threading.Event(), threading.Event(), pushing.pushed_execution

    def slowly(*given):
        reading.set()
        assert answered.wait(30)
        return read(*given)

    monkeypatch.setattr(pushing, "pushed_execution", slowly)
    with ThreadPoolExecutor(1) as pool, contextlib.ExitStack() as ending:
        ending.callback(answered.set)
        sent = pool.submit(push, 1)
        assert reading.wait(30)
        push.visitor.page("/runs")
    assert sent.result()["stored"]


def test_every_format_is_taken(push):
    for format in sorted(built_in() - {"regex"}):
        file = min((shipped() / "tests/readers/outputs" / format).iterdir())
        assert push(file.read_bytes(), format=format)["results"], file


def test_a_failed_push_is_hidden_neither_by_a_night_nor_by_other_pushes(push, nights, project):
    project.write({"gemm": GEMM})
    push(40, case="gemm[size=1]")
    nights.made_up(measured(1))
    assert push.visitor.read("/").startswith("1 failed case ")
    assert push.one("SELECT state FROM nightbench.series WHERE target = 'pushed'") == "not judged"
    for build in range(21):
        push(60, case="gemm[size=2]", build=build)
    assert push.visitor.read("/").startswith("1 failed case ")
    push(60, case="gemm[size=1]")
    assert push.visitor.read("/").startswith("Nothing needs you ")


def test_after_an_imported_history_the_last_run_is_the_last_push(push, nights):
    nights.seed(measured(100), nights=1)
    push(100, build="fresh")
    assert "build fresh" in push.visitor.read("/")
