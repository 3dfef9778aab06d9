import zoneinfo

import pytest

from nightbench.errors import ReadError
from nightbench.importing.fitting import Fit

HEADER = (
    "result|job_completion_time|descr|environ|jobid|name|nodes|partition|"
    "bw_value|bw_unit|bw_ref|bw_lower_thres|bw_upper_thres|system\n"
)


def row(
    at="01T02:00", value=100, result="pass", name="Triad %size=8", descr="", bounds="100|-0.1|None", job=7
):
    return f"{result}|2024-03-{at}:00|{descr}|gnu|{job}|{name}|2|gpu|{value}|MB/s|{bounds}|alps\n"


def old(
    measured, tail="ref=0 (l=None, u=None)|s", at="01T02:00:00", test="Triad on alps:gpu using gnu", job=7
):
    return f"2024-03-{at}|reframe 3.3|{test}|jobid={job}|{measured}|{tail}\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + row(),
        HEADER + row(descr="reads | writes"),
        HEADER + row(descr="two\nlines"),
        (HEADER + row()).replace("|", ";"),
        "".join('"' + line.replace("|", '","') + '"\r\n' for line in (HEADER + row()).splitlines()),
        old("bw=100", "ref=100 (l=-0.1, u=null)|MB/s", test="Triad %size=8 /0a1b2c3d @alps:gpu+gnu"),
        old(
            "num_tasks=2|bw=100", "MB/s|ref=100 (l=-0.1, u=None)|tag,n=1", test="Triad %size=8 @alps:gpu+gnu"
        ),
        "job_completion_time,info,perf_var,perf_value,perf_unit\n"
        "2024-03-01T02:00:00,Triad %size=8 /0a1b2c3d @alps:gpu+gnu,bw,100,MB/s\n",
    ],
)
def test_every_layout_gives_the_same_series(read, write, text):
    found = read(write("Triad.log", text))
    (run,), (case,) = found.runs, found.cases
    assert (run.suite, f"{run.started_at:%F %R}") == ("reframe", "2024-03-01 02:00")
    assert (case.place, case.status) == (("alps-gpu", "", "Triad[environment=gnu,size=8]"), "passed")
    assert found.flat() == [("bw", "{}", 100, "MB/s", "higher")]
    assert found.values[0].judged


def test_a_parameter_may_hold_the_separator(read, write):
    text = (
        "job_completion_time,version,display_name,system,partition,environ,jobid,result,"
        "t_value,t_unit,t_ref,t_lower,t_upper\n"
        "2024-03-01T02:00:00,4.0.5,Mesh %grid=2, 4 %n=1,alps,gpu,gnu,7,pass,3.5,laps,4,None,0.1\n"
    )
    found = read(write("Mesh.log", text))
    assert found.cases[0].params == {"grid": "2, 4", "n": "1", "environment": "gnu"}
    assert found.flat() == [("t", "{}", 3.5, "laps", "lower")]


def test_the_lines_of_a_job_are_one_case_even_when_a_line_feed_was_lost(read, write):
    text = old("a=1") + old("b=2", at="01T02:00:01").rstrip() + old("a=3", at="02T02:00:00", job=8)
    assert [[v.value for v in each.values] for each in read(write("T.log", text)).cases] == [[1, 2], [3]]


@pytest.mark.parametrize(
    ("tail", "better"),
    [
        ("ref=5 (l=-0.1, u=None)|s", "higher"),
        ("ref=5 (l=None, u=0.1)|MB/s", "lower"),
        ("ref=5 (l=-0.1, u=0.1)|s", "lower"),
        ("ref=0 (l=None, u=None)|ns/day", "higher"),
        ("ref=5 (l=-0.1, u=0.1)|%", None),
        ("ref=0 (l=None, u=None)", None),
    ],
)
def test_a_bound_on_one_side_gives_the_direction_and_else_the_unit_does(read, write, tail, better):
    assert read(write("T.log", old("a=5", tail))).values[0].better == better


@pytest.mark.parametrize(
    ("text", "status", "trended", "reason"),
    [
        (row(value=80, result="fail"), "failed", True, "bw is 80, below the 90 that"),
        (row(value="None", result="fail"), "broken", False, 'ReFrame says "fail"'),
        (row(result="abort"), "broken", False, 'ReFrame says "abort"'),
        (row(value="None", result="skip"), "skipped", False, 'ReFrame says "skip"'),
        (old("a=-8", "ref=-10 (l=None, u=0.1)|s"), "failed", True, "a is -8, above the -9 that"),
    ],
)
def test_a_slow_job_enters_the_trend_and_a_broken_one_does_not(read, write, text, status, trended, reason):
    case = read(write("T.log", HEADER + row() + text.replace("03-01", "03-02"))).cases[1]
    assert (case.status, case.trended, bool(case.values)) == (status, trended, trended)
    assert reason in case.reason


def test_a_run_is_a_days_first_job_of_each_test_whatever_files_are_given(read, write, tmp_path):
    triad = write("rfm/perflogs/alps/gpu/Triad.log", HEADER + row("01T14:00", 3, job=9) + row("02T02:00", 4))
    write(
        "rfm/perflogs/alps/gpu/Triad.log.h0",
        old("bw=1", "ref=0 (l=None, u=None)|MB/s", test="Triad %size=8 @alps:gpu+gnu"),
    )
    write("rfm/perflogs/alps/gpu/Copy.log", HEADER + row("01T03:00", 2, name="Copy"))
    write("rfm/perflogs/alps/gpu/Empty.log", "")
    write("rfm/output/job.log", "not a perflog")
    found = read(tmp_path / "rfm")
    assert [[e.values[0].value for e in run.outcome.executions] for run in found.runs] == [[1, 2], [3], [4]]
    assert "Empty.log" in found.notes
    assert "job.log" not in found.notes
    alone = read(triad)
    assert [run.run_id for run in alone.runs] == [run.run_id for run in found.runs]
    assert "Triad.log.h0" in alone.notes


def test_rows_that_the_header_does_not_describe_are_named_and_not_guessed_at(read, write):
    more = row("02T02:00", bounds="100|-0.1|None|5|us|0|None|None")
    fewer = row("03T02:00").replace("100|MB/s|100|-0.1|None|", "")
    found = read(write("T.log", HEADER + more + fewer + row() + row()[:30]))
    assert len(found.values) == 1
    assert all(f"T.log:{line}" in found.notes for line in (2, 3, 5))


def test_unix_time_is_preferred_and_other_times_are_in_the_given_zone(read, write):
    zone = zoneinfo.ZoneInfo("Europe/Zurich")
    assert read(write("T.log", HEADER + row()), zone=zone).runs[0].started_at.hour == 1
    text = HEADER.replace("descr", "job_completion_time_unix") + row(descr="1709269200.5")
    assert read(write("T.log", text), zone=zone).runs[0].started_at.hour == 5


def test_columns_can_be_parameters_labels_and_the_commit(read, write):
    path = write("T.log", HEADER + row(descr="abc123"))
    found = read(path, params={"n": "nodes"}, labels={"on": "partition"}, fields={"revision": "descr"})
    assert (found.cases[0].params["n"], found.values[0].labels) == ("2", '{"on": "gpu"}')
    assert found.runs[0].revision == "abc123"
    assert (
        read(write("U.log", HEADER.replace("descr", "git_commit") + row(descr="f00"))).runs[0].revision
        == "f00"
    )
    with pytest.raises(ReadError, match='no perflog has a column "node"; did you mean "nodes"'):
        read(path, params={"n": "node"})


def test_jobs_of_different_sizes_in_one_series_are_named(read, write):
    path = write("T.log", HEADER.replace("descr", "num_tasks") + row(descr="4") + row("02T02:00", descr="8"))
    assert "keeps them apart: num_tasks of Triad" in read(path).notes
    assert "keeps them apart" not in read(path, params={"tasks": "num_tasks"}).notes


def test_with_a_mapping_it_is_a_table_like_any_other(read, write):
    found = read(write("T.log", HEADER + row()), fit=Fit("old"), fields={"value": "bw_value"})
    assert [v.metric for v in found.values] == ["bw_value"]


def test_folders_name_the_system_when_no_column_does(read, write):
    path = write("alps/gpu/T.log", "job_completion_time|name|t_value\n2024-03-01T02:00:00|T|1\n")
    assert read(path).cases[0].place == ("alps-gpu", "", "T")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER + row(value="fast"), 'T.log: line 2: bw is "fast", which is not a number'),
        (HEADER + row(at="45T02:00"), "T.log: line 2: .* is not a date"),
        (HEADER, "no result has a value"),
    ],
)
def test_a_damaged_log_is_refused_with_the_place(read, write, text, said):
    with pytest.raises(ReadError, match=said):
        read(write("T.log", text))
