"""Other tools' histories, through the command and into Postgres."""

POINTS = "SELECT value FROM nightbench.points ORDER BY started_at"
DIRECTIONS = "SELECT better FROM nightbench_data.series"
PERFLOG = "result|job_completion_time|environ|name|partition|t_value|t_unit|system\n"


def asv_result(write, value):
    write("results/box/machine.json", {"machine": "box", "version": 1})
    data = {"commit_hash": "c0", "date": 1_709_251_200_000, "params": {"cpu": "Xeon"}, "requirements": {}}
    results = {"a.time_x": value, "a.time_y": 1}
    return write("results/box/c0-py3.json", data | {"results": results, "version": 1}).parent.parent


def test_importing_again_changes_nothing_and_an_export_keeps_it_all(
    store, other_store, write, data_js, tmp_path
):
    log = write("T.log", PERFLOG + "pass|2024-03-01T02:00:00|gnu|T|gpu|3|s|alps\n")
    sources = (data_js([("a", 1, "s")], [("a", 2, "s")]), asv_result(write, None), log)
    assert "Imported 4 runs, 5 cases and 4 results" in store("import", *sources)
    before = store.views()
    assert "Imported 0 runs, 0 cases and 0 results" in store("import", *sources)
    assert store.views() == before
    store("export", "--out", tmp_path / "all.csv")
    other_store("import", tmp_path / "all.csv")
    assert other_store.views() == before


def test_a_file_that_lost_old_runs_and_gained_one_in_another_unit_adds_only_that(store, data_js):
    store("import", data_js([("a", 1, "ms")], [("a", 2, "ms")]))
    assert "Imported 1 runs" in store("import", data_js([], [], [("a", 3000, "us")]))
    assert store.rows(POINTS) == [(1,), (2,), (3,)]


def test_a_direction_can_be_given_afterwards_but_not_turned(store, data_js, caplog):
    path = data_js([("a", 1, "points")], tool="newtool")
    store("import", path)
    store("import", path, "--set", "better=higher", "--dry-run")
    assert store.rows(DIRECTIONS) == [(None,)]
    store("import", path, "--set", "better=higher")
    store("import", path, "--set", "better=lower")
    assert store.rows(DIRECTIONS) == [("higher",)]
    assert "keep a direction that is not the file's" in caplog.text


def test_a_broken_case_that_was_measured_since_gets_a_second_attempt(store, write):
    store("import", asv_result(write, None))
    assert "1 cases and 1 results" in store("import", asv_result(write, 5))
    assert "0 cases and 0 results" in store("import", asv_result(write, 5))
    assert sorted(store.rows(POINTS)) == [(1,), (5,)]
    assert store.rows("SELECT status FROM nightbench.runs") == [("passed",)]
