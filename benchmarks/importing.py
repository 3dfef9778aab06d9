"""How long `nightbench import` and `export` take for a year of nightly results, beside Postgres's bare COPY.

python benchmarks/importing.py [--series 1000] [--days 365] [--metrics 1]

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


def timed(what: str, url: str, *arguments: object) -> None:
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-m", "nightbench", *map(str, arguments)],
        env={**os.environ, "AIRFLOW_CONN_NIGHTBENCH_DB": url},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    own_s = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
    print(
        f"{what:22}{time.monotonic() - started:6.1f} s {own_s:6.1f} s  {done.stdout.strip()[:60]}", flush=True
    )


def new_database(server: Postgres, name: str) -> str:
    with contextlib.closing(psycopg2.connect(server.url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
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
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch, "old.csv")
        write_history(old, given.series, given.days, given.metrics)
        server = Postgres(Path(scratch, "postgres"))
        server.start()
        try:
            url = new_database(server, "first")
            print(
                f"{'':22}{'wall':>8}{'own CPU':>9}\n{'COPY of the flat file':22}{bare_copy(url, old):6.1f} s"
            )
            for what in ("import", "import again"):
                timed(what, url, "import", old, "--suite", "old", "--param", "size")
            for form in ("csv", "json"):
                export = Path(scratch, f"export.{form}")
                timed(f"export {form}", url, "export", "--out", export)
                timed(f"import of that {form}", new_database(server, f"from_{form}"), "import", export)
        finally:
            server.stop()
    print(f"most memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main()
