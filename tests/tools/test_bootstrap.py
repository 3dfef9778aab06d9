"""./nightbench and scripts/setup, in a small checkout whose installer only writes down what it is asked."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
INSTALLER = """
import os

def install(venv, arguments):
    if os.environ.get("OFFLINE"):
        raise RuntimeError("pip failed")
    with open(venv.parent / "asked", "a") as asked:
        print("package" if "--editable" in arguments else os.path.basename(arguments[-1]), file=asked)
    site = next(venv.glob("lib/*/site-packages"))
    (site / "nightbench.py").write_text("import os, sys; print(os.getcwd(), sys.argv[1:])")
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_PYTHON", sys.executable)
    folder = tmp_path / "a checkout"
    shutil.copytree(CHECKOUT / "scripts", folder / "scripts")
    shutil.copy(CHECKOUT / "nightbench", folder)
    (folder / "scripts/installers.py").write_text(INSTALLER)
    for name in ("requirements.txt", "requirements-dev.txt", "pyproject.toml"):
        (folder / name).write_text(name)
    return folder


def installs(checkout, *arguments, at_once=1):
    (checkout / "asked").write_text("")
    starts = [subprocess.Popen([checkout / "scripts/setup", *arguments]) for _ in range(at_once)]
    assert [start.wait() for start in starts] == [0] * at_once
    return (checkout / "asked").read_text().split()


def test_it_installs_once_and_then_only_what_changed(checkout):
    assert installs(checkout, at_once=3) == ["requirements.txt", "package"]
    assert installs(checkout) == []
    assert installs(checkout, "requirements-dev.txt") == ["requirements-dev.txt"]
    (checkout / "requirements.txt").write_text("changed")
    assert installs(checkout, "requirements-dev.txt") == ["requirements.txt"]


def test_a_moved_checkout_gets_a_new_venv(checkout):
    installs(checkout)
    assert installs(checkout.rename(checkout.with_name("moved"))) == ["requirements.txt", "package"]


def test_a_failed_install_exits_2_and_is_tried_again(checkout):
    failed = subprocess.run(
        [checkout / "nightbench"], env={**os.environ, "OFFLINE": "1"}, capture_output=True
    )
    assert (failed.returncode, failed.stdout) == (2, b"")
    assert b"pip failed" in failed.stderr
    assert installs(checkout) == ["requirements.txt", "package"]


def test_the_command_runs_in_the_current_folder_even_through_a_link(checkout, tmp_path):
    (tmp_path / "link").symlink_to(checkout / "nightbench")
    said = subprocess.check_output(["./link", "plan", "my suite"], cwd=tmp_path, text=True)
    assert said == f"{tmp_path} ['plan', 'my suite']\n"
