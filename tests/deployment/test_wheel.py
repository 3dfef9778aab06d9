"""A wheel built from this checkout, unpacked outside it. scripts/check_install.py does the whole installation."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).resolve().parents[2]
SHIPPED = {
    "src/nightbench": "nightbench",
    **{name: f"nightbench/project/{name}" for name in ("dags", "plugins", "include")},
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site packages")
    return folder / "site packages"


def python(installed, *arguments, cwd):
    """The wheel comes before the checkout, which is installed for the other tests."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "NIGHTBENCH_"))}
    environment |= {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-P", *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in found}


def test_it_holds_every_file_of_the_package_and_of_a_project(installed):
    """Templates, scripts, styles and SQL too, which a careless line in .gitignore would leave out."""
    wanted = {
        Path(inside, name) for source, inside in SHIPPED.items() for name in files_in(CHECKOUT / source)
    }
    assert {name for name in files_in(installed) if name.parts[0] == "nightbench"} == wanted
    assert list(installed.rglob("*.pyc")) == []
    assert "nightbench = nightbench.cli.main:main" in next(installed.glob("*/entry_points.txt")).read_text()


def test_init_and_plan_work_from_it(installed, tmp_path):
    python(installed, "-m", "nightbench", "init", "my project", cwd=tmp_path)
    project = tmp_path / "my project"
    for name in ("dags", "plugins", "include/suites", "include/workloads"):
        assert files_in(project / name) == files_in(CHECKOUT / name) - {Path(".gitkeep")}
    planned = json.loads(python(installed, "-m", "nightbench", "plan", "demo", "--json", cwd=project))
    assert "cpu[kernel=hash]" in json.dumps(planned)


def test_the_agent_and_the_migrations_come_from_it(installed, tmp_path, database_url):
    program = """
import sys, psycopg2
from nightbench.locations import shipped
from nightbench.store.migrations import migrate
print(shipped(), *migrate(psycopg2.connect(sys.argv[1])), sep="\\n")
"""
    shipped, *applied = python(installed, "-c", program, database_url, cwd=tmp_path).splitlines()
    assert Path(shipped) == installed / "nightbench/project"
    assert applied == sorted(path.stem for path in (CHECKOUT / "include/sql/migrations").iterdir())
    suite = {"name": "s", "targets": {"here": {"backend": "local", "workdir": str(tmp_path / "work")}}}
    (tmp_path / "s.yaml").write_text(json.dumps(suite | {"benchmarks": {"b": {"command": "true"}}}))
    probe = ["-m", "nightbench", "hardware", "--json", "--suite", "s.yaml", "--target", "here"]
    assert os.uname().release in python(installed, *probe, cwd=tmp_path)
