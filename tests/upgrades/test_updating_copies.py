"""`init` on the projects that earlier releases made."""

import io
import logging
import shlex
import subprocess
import tarfile
from pathlib import Path

import pytest

from nightbench import locations
from nightbench.stack import project
from nightbench.stack.project import State
from tests.upgrades import shipped_versions

RELEASES = Path(__file__).with_name("releases")
DEMO, CPU, HARNESS = "include/suites/demo.yaml", "include/workloads/cpu.py", "include/workloads/harness.py"
SWEEP = "include/suites/vllm-sweep.yaml"


@pytest.fixture
def init(run_command, monkeypatch, tmp_path):
    """Gives the files that it listed, and its remarks."""

    def call(*flags):
        said = io.StringIO()
        monkeypatch.setattr(logging.getLogger("nightbench"), "handlers", [logging.StreamHandler(said)])
        code, printed, errors = run_command("init", tmp_path / "project", *flags)
        assert code == 0, errors
        return [
            str(Path(line).relative_to(tmp_path / "project")) for line in printed.splitlines()
        ], said.getvalue()

    return call


@pytest.fixture
def folder(tmp_path):
    project.create_project(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def make_old(folder, tmp_path, monkeypatch):
    """Gives a copy the content of an earlier version."""
    monkeypatch.setattr(project, "VERSIONS", tmp_path / "versions")

    def make(name, text="# earlier\n"):
        (folder / name).write_text(text)
        with project.VERSIONS.open("a") as file:
            print(project.version_of(name, text.encode()), file=file)

    return make


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_present_version_of_each_copied_file_is_listed():
    """Whoever changes it next may have a clone with no history to find this one in."""
    unlisted = shipped_versions.present() - shipped_versions.listed()
    assert not unlisted, "run: python -m tests.upgrades.shipped_versions"


def test_every_earlier_version_of_a_copied_file_is_listed():
    if not (locations.shipped() / ".git").exists():
        pytest.skip("this is no clone, so there is no history to read")
    unlisted = shipped_versions.committed() - shipped_versions.listed()
    assert not unlisted, "run: python -m tests.upgrades.shipped_versions"


def test_a_released_project_is_shown_as_outdated_and_updated_only_on_request(init, tmp_path):
    with tarfile.open(RELEASES / "0.1.0-ab47c10/files.tar.xz") as archive:
        archive.extractall(tmp_path, [m for m in archive if m.name.startswith("project/")], filter="data")
    folder = tmp_path / "project"
    before = contents(folder)
    outdated = {name for name in before if before[name] != (locations.shipped() / name).read_bytes()}
    assert DEMO in outdated
    assert outdated <= set(init("--update", "--dry-run")[0])
    said = init("--dry-run")[1]
    assert contents(folder) == before
    assert all(f"  {folder / name}\n" in said for name in outdated)
    assert ("Out of date" in init()[1], before.items() <= contents(folder).items()) == (True, True)
    assert set(init("--update")[0]) == outdated
    assert set(project.states_in(folder).values()) == {State.CURRENT}
    assert init("--update")[0] == []


def test_an_edited_copy_or_a_link_is_kept_and_the_difference_can_be_seen(init, folder, make_old, tmp_path):
    make_old(DEMO)
    (folder / DEMO).write_text("# earlier\nschedule: mine\n")
    make_old(CPU)
    (folder / CPU).rename(tmp_path / "shared.py")
    (folder / CPU).symlink_to(tmp_path / "shared.py")
    before = contents(folder)
    written, said = init("--update")
    assert (written, contents(folder), (folder / CPU).is_symlink()) == ([], before, True)
    (diff,) = (line for line in said.splitlines() if line.startswith("  diff") and DEMO in line)
    assert "-schedule: mine\n" in subprocess.run(shlex.split(diff), capture_output=True, text=True).stdout


def test_what_was_deleted_stays_so_unless_an_updated_suite_newly_needs_it(init, folder, make_old):
    make_old(DEMO, "files: [../workloads/cpu.py]\n")
    make_old(SWEEP)  # The shipped one divides, with a slash that is no path.
    for name in (CPU, HARNESS, "include/suites/gpu.yaml"):
        (folder / name).unlink()
    written, said = init("--update")
    assert written == [HARNESS, DEMO, SWEEP]
    assert f"  {folder}/include/suites/gpu.yaml" in said.partition("left out")[2]


def test_suites_that_mix_updated_and_own_files_are_named(init, folder, make_old):
    make_old(CPU)
    make_old("include/suites/gpu.yaml")
    (folder / CPU).chmod(0o640)
    for name in (DEMO, "include/workloads/torch_gemm.py"):
        (folder / name).write_text((folder / name).read_text() + "# mine\n")
    (folder / "include/suites/mine.yml").write_text("files: [../workloads]\n")
    (folder / "include/suites/other.yaml").write_text("files: [../workloads/disk.py]\n")
    said = init("--update")[1]
    named = [line.partition(" combines")[0].split()[-1] for line in said.splitlines() if " combines" in line]
    assert named == ["demo.yaml", "gpu.yaml", "mine.yml"]
    assert (folder / CPU).stat().st_mode & 0o666 == 0o640


def test_a_folder_that_is_no_project_is_not_updated(run_command, tmp_path):
    code, _, errors = run_command("init", tmp_path / "typo", "--update")
    assert (code, "has no copy to update" in errors, (tmp_path / "typo").exists()) == (2, True, False)
