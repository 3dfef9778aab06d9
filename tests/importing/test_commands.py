"""`import` and `export` on a real Postgres, beside runs that nightbench measured and loaded itself."""

import csv
import io
import json
import shutil

import pytest

from nightbench.errors import NightbenchError
from nightbench.steps.load import load
from nightbench.store.migrations import migrate
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow

OLD = "Date,Size,Kernel,Latency (ms)\n2024-03-27,8,=cmd(),0.002\n2024-03-28,8,=cmd(),0.004\n"
BENCHMARKS = {
    "gemm": {
        "command": 'printf "kernel,latency\\n=cmd(),%s.1\\n" "$NIGHTBENCH_REPEAT" > "$NIGHTBENCH_RESULTS"',
        "matrix": {"size": ["8"]},
        "repeats": 2,
        "metrics": {"latency": {"unit": "us", "better": "lower", "min_change": "5%"}},
    },
    "slow": {
        "command": 'printf "metric,value\\n@sum,3\\n" > "$NIGHTBENCH_RESULTS"; sleep 0.3',
        "metrics": {"@sum": {"max": 1}},
    },
    "wrong": {
        "command": 'printf "errors\\n3\\n" > "$NIGHTBENCH_RESULTS"',
        "metrics": {"errors": {"max": 0, "gate": True}},
    },
    "crash": {"command": "echo '=1+1, \"x\" \\N é' >&2; exit 3", "matrix": {"mode": [" a,b ", "-x"]}},
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    bench = Bench(folder, local_target(folder))
    run = bench.open(BENCHMARKS)
    return folder / "suite.yaml", run, bench.measure(run)


def load_into(store, measured):
    migrate(store.connection)
    load(measured[1], measured[2], store.connection)


def written(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("import_first", [True, False])
def test_old_results_and_a_real_run_share_one_series(store, measured, tmp_path, import_first):
    steps = [
        lambda: store(
            "import", written(tmp_path / "old.csv", OLD), "--suite", measured[0], "--set", "benchmark=gemm"
        ),
        lambda: load_into(store, measured),
    ]
    for step in steps if import_first else reversed(steps):
        step()
    query = "SELECT series_id, value, unit, kind <> '' FROM nightbench.points WHERE metric = 'latency'"
    points = store.rows(f"{query} ORDER BY started_at")
    assert len({point[0] for point in points}) == 1
    assert [point[1:] for point in points] == [(2, "us", True), (4, "us", True), (1.6, "us", True)]


def test_an_export_imports_back_whole(store, other_store, measured, tmp_path):
    store("import", written(tmp_path / "old.csv", OLD), "--suite", "suite", "--param", "size",
          "--set", "target=rig", "--set", "benchmark=matmul")  # fmt: skip
    load_into(store, measured)
    store.rows(
        "UPDATE nightbench_data.series SET benchmark = 'renamed', case_id = 'renamed[size=8]' "
        "WHERE benchmark = 'matmul';"
        "UPDATE nightbench_data.executions SET reason = E' two\\r\\nlines\\t', revision = 'none' "
        "WHERE benchmark = 'wrong';"
        "SELECT 1"
    )
    expected = store.views()
    assert all(expected.values())
    for name in ("all.csv", "all.json"):
        store("export", "--out", tmp_path / name)
        other_store("import", tmp_path / name, "--dry-run")
        assert not any(other_store.views().values())
        other_store("import", tmp_path / name)
        assert other_store.views() == expected
        for each in (store, other_store):
            assert "Imported 0 runs, 0 cases and 0 results" in each("import", tmp_path / name)
            assert each.views() == expected
        other_store.rows("TRUNCATE nightbench_data.runs, nightbench_data.series, nightbench_data.results,"
                         "nightbench_data.points CASCADE; SELECT 1")  # fmt: skip
    rows = list(csv.DictReader(io.StringIO(store("export"))))
    assert "'@sum" in {row["metric"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@", "+", "-"))]


def test_filtered_exports_add_up_to_the_whole(store, other_store, measured, tmp_path):
    store("import", written(tmp_path / "old.csv", OLD), "--suite", "old")
    load_into(store, measured)
    part = json.loads(store("export", "--format", "json", "--suite", "suite", "--cases", "gemm[*]"))
    assert [case["case"] for run in part["runs"] for case in run["cases"]] == ["gemm[size=8]"]
    day = store("export", "--since", "2024-03-28", "--until", "2024-03-28")
    assert {row["run_started_at"][:10] for row in csv.DictReader(io.StringIO(day))} == {"2024-03-28"}
    other_store(
        "import", written(tmp_path / "part.json", json.dumps(part)), written(tmp_path / "day.csv", day)
    )
    other_store("import", written(tmp_path / "all.csv", store("export")))
    assert other_store.views() == store.views()
    with pytest.raises(NightbenchError, match="no stored run matches"):
        store("export", "--target", "nowhere")


def test_a_run_folder_gives_what_loading_it_does(store, other_store, measured, tmp_path):
    load_into(store, measured)
    folder, expected = measured[1].folder.local_path, store.views()
    other_store("import", folder.parent)
    assert other_store.views() == expected
    for source in (folder, folder / "results.csv", shutil.copy(folder / "results.csv", tmp_path)):
        store("import", source)
        assert store.views() == expected


def test_results_csv_takes_statuses_and_hardware_from_beside_it(store, other_store, measured):
    load_into(store, measured)
    other_store("import", measured[1].folder.local_path / "results.csv")
    for query in (
        'SELECT "case", status, reason, params::text FROM nightbench.cases ORDER BY 1',
        'SELECT run_id, "case", metric, labels::text, value, unit FROM nightbench.points ORDER BY 2, 3',
        "SELECT target, cpu_model, kernel FROM nightbench.hardware",
    ):
        assert other_store.rows(query) == store.rows(query)


def test_a_grown_file_adds_only_what_is_new(store, other_store, tmp_path, caplog):
    path = written(tmp_path / "old.csv", "date,test,score\n2024-03-27,a,1\n2024-03-28,a,2\n")
    store("import", path, "--suite", "old")
    written(path, path.read_text() + "2024-03-28,a,4\n2024-03-28,b,5\n2024-03-29,a,6\n")
    assert "1 runs, 2 cases and 3 results" in store("import", path, path, "--suite", "old")
    other_store("import", path, "--suite", "old")
    assert store.views() == other_store.views()
    written(path, path.read_text().replace("a,1", "a,9"))
    assert "1 differ from those stored" in store("import", path, "--suite", "old")
    assert "is 1 in the database and 9 in the file" in caplog.text
    store.rows("UPDATE nightbench_data.series SET metric = 'renamed'; SELECT 1")
    assert "and 0 results" in store(
        "import", written(path, "date,test,score\n2024-03-27,a,1\n"), "--suite", "old"
    )


def test_a_row_that_nightbench_measured_itself_is_not_doubled(store, measured, tmp_path):
    load_into(store, measured)
    own = next(each for each in measured[2].executions if each.benchmark == "gemm")
    path = written(tmp_path / "log.csv", f"{OLD}{own.ended_at:%Y-%m-%d %H:%M:%S},8,=cmd(),0.0021\n")
    said = store("import", path, "--suite", measured[0], "--set", "benchmark=gemm", "--dry-run")
    assert 'existing\t2\tsuite\trig\t\tgemm[size=8]\tlatency\t{"kernel": "=cmd()"}\tus\tlower' in said
    assert "Would import 2 runs" in said


def test_one_bad_file_keeps_all_from_being_imported(store, tmp_path):
    good = written(tmp_path / "good.csv", "date,speed (GB/s)\n2024-03-27,1\n")
    bad = written(tmp_path / "bad.csv", "date,speed (ms)\n2024-03-28,1\n")
    with pytest.raises(NightbenchError, match='is in "ms", but its series is in "GB/s"'):
        store("import", good, bad, "--suite", "old")
    assert not any(store.views().values())


def test_parts_of_a_failed_run_that_passed_leave_it_failed_and_its_end_as_it_was(
    store, other_store, tmp_path
):
    rows = ["a,ok,1,2024-03-27 01:00", "b,ok,2,2024-03-27 02:00", "c,fail,3,2024-03-27 05:00"]
    text = "date,test,status,score,end_time\n" + "".join(f"2024-03-27,{row}\n" for row in rows)
    store("import", written(tmp_path / "old.csv", text), "--suite", "old")
    for case in "ab":
        other_store("import", written(tmp_path / "part.csv", store("export", "--cases", case)))
    assert other_store.rows('SELECT "case" FROM nightbench.cases ORDER BY 1') == [("a",), ("b",)]
    assert other_store.rows("SELECT status, duration_s FROM nightbench.runs") == [("failed", 5 * 3600)]


def test_the_median_of_the_largest_numbers_is_one_of_them(store, tmp_path):
    text = "date,score\n2024-03-27,1.5e308\n2024-03-27,1.7e308\n"
    store("import", written(tmp_path / "old.csv", text), "--suite", "old")
    assert store.rows("SELECT value FROM nightbench.points") == [(pytest.approx(1.6e308),)]
