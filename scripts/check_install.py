"""Install the last commit in each documented way, run the demo from it, and say how long that took.

Usage: python3 scripts/check_install.py [wheel] [git] [plain] [clone]

Everything happens in a temporary folder with a space in its name and an empty home folder, so no cache helps.
Only the demo's agent works in your real ~/.nightbench, since it logs in over SSH. It needs the network.
Run it once as root and once as an ordinary user.
"""

import argparse
import getpass
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from installers import install, pip_command

CHECKOUT = Path(__file__).resolve().parent.parent
Timings = Iterator[tuple[str, float]]


class Failed(Exception):
    pass


def run(command: Sequence[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        said = "\n".join((done.stderr + done.stdout).splitlines()[-30:])
        raise Failed(f"`{' '.join(map(str, command))}` exited {done.returncode}:\n{said}")
    return done.stdout


def demo(nightbench: Path, project: Path) -> float:
    """Seconds taken. Exit code 0 is not enough: a run with no Allure report also has it."""
    began = time.monotonic()
    try:
        said = run([nightbench, "demo"], project)
        took_s = time.monotonic() - began
    finally:
        subprocess.run([nightbench, "down"], cwd=project, capture_output=True)
    report = Path(said.splitlines()[-1].removeprefix("Report: "))
    if report.name != "index.html" or not report.is_relative_to(project) or not report.is_file():
        raise Failed(f"the demo left no Allure report in {project}:\n{said}")
    return took_s


def from_package(folder: Path, put_in: Callable[[Path, Path], None]) -> Timings:
    environment, clone, project = folder / "my venv", folder / "my clone", folder / "my project"
    began = time.monotonic()
    venv.create(environment, symlinks=True)
    put_in(environment, clone)
    yield "install", time.monotonic() - began
    shutil.rmtree(clone)
    run([environment / "bin/nightbench", "init", project], folder)
    yield "first demo", demo(environment / "bin/nightbench", project)


def wheel(environment: Path, clone: Path) -> None:
    install(environment, ["--requirement", str(clone / "requirements.txt")])
    run([*pip_command(environment), "wheel", "--no-deps", "--wheel-dir", "dist", "."], clone)
    run([*pip_command(environment), "install", "--no-deps", *clone.glob("dist/*.whl")], clone.parent)


def git(environment: Path, clone: Path) -> None:
    install(environment, ["--requirement", str(clone / "requirements.txt")])
    run([*pip_command(environment), "install", "--no-deps", f"git+{clone.as_uri()}"], clone.parent)


def plain(environment: Path, clone: Path) -> None:
    """Nothing pinned. It needs a compiler and libpq's headers."""
    run([*pip_command(environment), "install", f"git+{clone.as_uri()}"], clone.parent)


def from_clone(folder: Path) -> Timings:
    clone = folder / "my clone"
    yield "first demo, set-up included", demo(clone / "nightbench", clone)
    yield "later demo", demo(clone / "nightbench", clone)


WAYS: dict[str, Callable[[Path], Timings]] = {
    "wheel": lambda folder: from_package(folder, wheel),
    "git": lambda folder: from_package(folder, git),
    "plain": lambda folder: from_package(folder, plain),
    "clone": from_clone,
}


def works(way: str) -> bool:
    folder = Path(tempfile.mkdtemp(prefix=f"nightbench {way} ")).resolve()
    os.environ["HOME"] = str(folder / "home")
    (folder / "home").mkdir()
    try:
        run(["git", "clone", "--quiet", "--no-hardlinks", CHECKOUT, "my clone"], folder)
        commit = run(["git", "rev-parse", "--short", "HEAD"], folder / "my clone").strip()
        for what, seconds in WAYS[way](folder):
            print(f"{way}, {commit}, as {getpass.getuser()}: {what}: {seconds:.0f} s", flush=True)
    except (Failed, RuntimeError) as error:
        print(f"{way} FAILED: {error}\nIts files are kept in {folder}", flush=True)
        return False
    shutil.rmtree(folder)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ways", nargs="*", help=f"of {', '.join(WAYS)}; by default all but plain")
    ways = parser.parse_args().ways or ["wheel", "git", "clone"]
    if unknown := set(ways) - set(WAYS):
        parser.error(f"there is no way {min(unknown)!r}; choose from {', '.join(WAYS)}")
    # The user's own pip settings may name a site's index or certificates.
    for settings in (Path.home() / ".pip/pip.conf", Path.home() / ".config/pip/pip.conf"):
        if settings.exists():
            os.environ.setdefault("PIP_CONFIG_FILE", str(settings))
    for name in [
        name for name in os.environ if name.startswith(("AIRFLOW", "NIGHTBENCH_", "PYTHON", "XDG_"))
    ]:
        del os.environ[name]
    return sum(not works(way) for way in ways) and 1


if __name__ == "__main__":
    sys.exit(main())
