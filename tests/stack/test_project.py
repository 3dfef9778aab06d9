import pytest

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.stack.project import create_project


def test_a_project_gets_the_shipped_suites_and_workloads(tmp_path):
    written, kept = create_project(tmp_path / "new project")
    assert kept == []
    assert tmp_path / "new project/include/suites/demo.yaml" in written
    for path in written:
        source = locations.shipped() / path.relative_to(tmp_path / "new project")
        assert path.read_bytes() == source.read_bytes()
        assert path.stat().st_mode & 0o100 == source.stat().st_mode & 0o100
    assert {path.name for path in (tmp_path / "new project").iterdir()} == {"dags", "plugins", "include"}


def test_a_project_gets_the_sql_that_its_user_runs_and_no_other(tmp_path):
    create_project(tmp_path)
    assert [path.name for path in (tmp_path / "include/sql").iterdir()] == ["reader_role.sql"]


def test_nothing_is_overwritten_and_what_is_missing_comes_back(tmp_path):
    (edited, deleted, linked, *_), _ = create_project(tmp_path)
    edited.write_text("mine")
    deleted.unlink()
    linked.unlink()
    linked.symlink_to(tmp_path / "not there")
    assert create_project(tmp_path)[0] == [deleted]
    assert edited.read_text() == "mine"
    assert linked.is_symlink()


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NightbenchError, match="cannot make a project in"):
        create_project(tmp_path / "file")
