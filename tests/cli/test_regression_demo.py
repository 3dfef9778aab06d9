import pytest

from nightbench.cli import demo_project
from nightbench.cli.commands import demo
from nightbench.cli.demo_project import DemoProject
from nightbench.errors import NightbenchError
from nightbench.suite.loader import load_suite


def test_neither_the_users_git_settings_nor_an_odd_folder_get_in_the_way(tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "their.git"))
    project = DemoProject(tmp_path / 'Zoë\'s "work": #1' / "demo-regression")
    project.create()
    assert [line.partition(" ")[2] for line in project.commit_todays_work()][
        1
    ] == "Keep the stop words in order"
    assert not (tmp_path / "their.git").exists()
    suite = load_suite(project.suite_file)
    assert (suite.name, suite.cases[0].target_spec.workdir) == (
        "demo-regression",
        str(project.suite_file.with_name("work")),
    )


def test_it_goes_on_without_a_profiler_and_says_so(tmp_path, monkeypatch, caplog):
    def offline(spec):
        raise NightbenchError(f"cannot install {spec}")

    monkeypatch.setattr(demo_project.shutil, "which", lambda *_, **__: None)
    monkeypatch.setattr(demo_project, "conda_prefix", offline)
    project = DemoProject(tmp_path / "demo-regression")
    project.create()
    assert load_suite(project.suite_file).cases
    assert "The finding will name no function: cannot install py-spy" in caplog.text


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("PATH", "/nowhere", "git is not on PATH"),
        ("AIRFLOW_CONN_NIGHTBENCH_DB", "postgres://team.invalid/results", "unset that"),
    ],
)
def test_it_starts_nothing_without_git_or_on_a_teams_database(tmp_path, monkeypatch, name, value, said):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv(name, value)
    with pytest.raises(NightbenchError, match=said):
        demo.command(regression=True)
    assert not (tmp_path / "home").exists()
