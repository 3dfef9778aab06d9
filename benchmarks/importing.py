"""How long `nightbench import` and `export` take for a year of nightly results, beside Postgres's bare COPY.

python benchmarks/importing.py [--series 1000] [--days 365] [--metrics 1] [--beside PYTHON]

`--beside` names the Python of another version's environment, which then takes its turn at every step.
One metric a case is the worst shape, since every result then has an execution of its own.
"""

import argparse
import contextlib
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import psutil
import psycopg2

from nightbench.stack import Postgres


def write_history(path: Path, series: int, days: int, metrics: int) -> None:
    noise, first = random.Random(0), date.today() - timedelta(days=days)
    with open(path, "w") as file:
        file.write("date,benchmark,size,metric,value,unit\n")
        for day in range(days):
            file.writelines(
                f"{first + timedelta(day)},gemm,{n // metrics},m{n % metrics},{noise.gauss(600, 5):.4f},GB/s\n"
                for n in range(series)
            )


def server_cpu_s(folder: Path) -> float:
    """Postgres's back ends count towards their parent once they have ended."""
    (pid_file,) = folder.rglob("postmaster.pid")
    parent = psutil.Process(int(pid_file.read_text().split()[0]))
    total = sum(parent.cpu_times()[:4])
    for child in parent.children():
        with contextlib.suppress(psutil.Error):
            total += sum(child.cpu_times()[:2])
    return float(total)


def timed(what: str, python: str, folder: Path, url: str, *arguments: object) -> None:
    server_before_s = server_cpu_s(folder)
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [python, "-m", "nightbench", *map(str, arguments)],
        env={**os.environ, "AIRFLOW_CONN_NIGHTBENCH_DB": url},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    own_s = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
    wall_s, server_s = time.monotonic() - started, server_cpu_s(folder) - server_before_s
    print(
        f"{what:26}{wall_s:6.1f} s {own_s:6.1f} s {server_s:8.1f} s  {done.stdout.strip()[:60]}", flush=True
    )


def database_named(server: Postgres, name: str) -> str:
    server.ensure_database(name)
    return server.url_of(name)


def bare_copy(url: str, path: Path) -> float:
    started = time.monotonic()
    with contextlib.closing(psycopg2.connect(url)) as connection, connection, open(path) as file:
        cursor = connection.cursor()
        cursor.execute("CREATE TABLE flat (d date, b text, s text, m text, v float8, u text)")
        cursor.copy_expert("COPY flat FROM STDIN (FORMAT csv, HEADER)", file)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("series", 1000), ("days", 365), ("metrics", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--beside")
    given = parser.parse_args()
    pythons = {"": sys.executable} | ({"other": given.beside} if given.beside else {})
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch, "old.csv")
        write_history(old, given.series, given.days, given.metrics)
        folder = Path(scratch, "postgres")
        server = Postgres(folder)
        server.start()
        try:
            print(f"{'':26}{'wall':>8}{'own CPU':>9}{'server CPU':>11}")
            print(f"{'COPY of the flat file':26}{bare_copy(database_named(server, 'flat'), old):6.1f} s")
            importing = ("import", old, "--suite", "old", "--param", "size")
            steps: list[tuple[str, str, tuple[object, ...]]] = [
                ("import", "first", importing),
                ("import again", "first", importing),
            ]
            for form in ("csv", "json"):
                export = Path(scratch, f"export.{form}")
                steps.append((f"export {form}", "first", ("export", "--out", export)))
                steps.append((f"import of that {form}", form, ("import", export)))
            for what, database, arguments in steps:
                for version, python in pythons.items():
                    timed(
                        f"{what} {version}",
                        python,
                        folder,
                        database_named(server, database + version),
                        *arguments,
                    )
        finally:
            server.stop()
    print(f"most memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main()
