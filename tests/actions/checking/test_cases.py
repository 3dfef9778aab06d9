"""Hardware, secrets, the source and the table, for a local target."""

import subprocess

import pytest

from tests.rigs.checks import pasted

pytestmark = pytest.mark.slow


def test_nothing_of_the_suite_is_run_and_the_table_counts_what_was_not_tried(
    check, here, tmp_path, run_command
):
    mark = f"touch {tmp_path}/ran"
    hooks = dict.fromkeys(["command", "setup", "before_each", "teardown"], mark)
    found = check(
        here, {"b": hooks | {"service": {"command": mark, "ready": mark}}}, setup=mark, versions={"v": mark}
    )
    assert (found.code, found.results("")) == (0, {"runs": True, "database": None})
    assert not (tmp_path / "ran").exists()
    assert list((tmp_path / "state/runs").iterdir()) == []
    lines = run_command("check", "suite.yaml")[1].splitlines()
    assert lines[1].split()[:3] == ["here", "login", "ok"]
    assert lines[-3].split()[:3] == ["(suite)", "database", "untried"]
    assert lines[-1] == "suite: 6 ok, 1 untried"
    assert "`nightbench check suite.yaml`" in run_command("plan", "suite.yaml")[1]


def test_a_case_that_would_be_skipped_fails_and_needs_no_program(check, here):
    benchmarks = {
        "big": {"command": "no-such-program", "requires": {"gpus": 99}, "matrix": {"n": [1, 2]}},
        "small": {"command": "sleep 1", "requires": {"cpus": 1}},
    }
    found = check(here, benchmarks)
    assert found.row("hardware", "here")["detail"].startswith("big: would be skipped, since it needs 99 GPUs")
    assert (found.code, found.results("here")["programs"]) == (1, True)
    assert check(here, benchmarks, "--benchmark", "small").code == 0
    expecting = check({"here": here["here"] | {"expect": {"gpus": 99}}})
    assert "expected 99 GPUs" in expecting.row("hardware", "here")["detail"]


def test_every_missing_secret_is_named_and_no_value_is_shown(check, here, tmp_path, monkeypatch):
    secrets = {"A": {"variable": "a"}, "B": {"env": "CHECKED_B"}, "C": {"file": f"{tmp_path}/my keys/c"}}
    found = check(here, secrets=secrets)
    sent, own = found.row("secrets"), found.row("secrets", "here")
    assert (sent["ok"], own["ok"]) == (False, False)
    for line in (pasted(sent, "AIRFLOW_VAR_A="), pasted(own, "CHECKED_B=")):
        monkeypatch.setenv(line.partition("=")[0], "hunter2")
    subprocess.run(pasted(own, "mkdir"), shell=True, input=b"hunter2\n", check=True)
    assert (tmp_path / "my keys/c").stat().st_mode & 0o077 == 0
    mended = check(here, secrets=secrets)
    assert (mended.code, mended.row("secrets")["ok"], mended.row("secrets", "here")["ok"]) == (0, True, True)
    assert "hunter2" not in str(mended.rows)
    loud = check({"here": here["here"] | {"init": 'echo "bad: $CHECKED_B" >&2; false'}}, secrets=secrets)
    assert "bad: ***" in loud.row("init", "here")["detail"]


def test_the_source_and_the_runs_folder_fail_by_themselves(check, here, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path / "file/runs"))
    found = check(here, source={"git": "code"})
    assert found.results("") == {"source": False, "runs": False, "database": None}
    assert set(found.results("here").values()) == {True}
    git = ["git", "-C", "code", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", "init", "-q", "code"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "First"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)
    assert check(here, source={"git": "code"}).row("source")["detail"] == f"HEAD is {commit[:10]}"
    assert (
        'no branch, tag or commit "v9"'
        in check(here, source={"git": "code", "ref": "v9"}).row("source")["detail"]
    )


def test_programs_come_from_files_init_and_pytests_python(check, here, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("run.sh", "bin/tool"):
        (tmp_path / name).write_text("#!/bin/sh\r\n" if name == "run.sh" else "#!/bin/sh\n")
    (tmp_path / "bin/tool").chmod(0o755)
    benchmarks = {"own": {"command": "./run.sh", "files": ["run.sh"]}, "tool": {"command": "tool -v"}}
    row = check(here, benchmarks | {"tests": {"pytest": {"path": "t", "python": "/no/python"}}}).row(
        "programs", "here"
    )
    assert "tests: there is no program /no/python" in row["detail"]
    subprocess.run(pasted(row, "chmod"), shell=True, check=True)
    subprocess.run(pasted(check(here, benchmarks).row("programs", "here"), "sed"), shell=True, check=True)
    init = pasted(row, "init: ").removeprefix("init: ").replace("FOLDER", str(tmp_path / "bin"))
    mended = check({"here": here["here"] | {"init": init}}, benchmarks).row("programs", "here")
    assert (mended["ok"], mended["detail"]) == (True, f"found ./run.sh, {tmp_path}/bin/tool")
