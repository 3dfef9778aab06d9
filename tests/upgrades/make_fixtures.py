"""Records what this version leaves behind, in releases/VERSION-COMMIT/. Run it once for each release, as root:

    .venv/bin/python -m tests.upgrades.make_fixtures

The runs are real, on this machine and on a private Slurm; only their GPU is a stand-in. They happen under a host
name and a /srv of their own, so that the fixtures hold nothing of the machine that made them.
"""

import asyncio
import contextlib
import getpass
import gzip
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import psycopg2

from nightbench import locations
from nightbench.actions.accepting import accept
from nightbench.actions.bisecting import bisect, open_bisection, record_answer
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.cluster.recording import record
from nightbench.cluster.settings import Cluster
from nightbench.run.record import AGENT_FILE, BISECTIONS_FOLDER
from nightbench.stack import Postgres
from nightbench.steps.judging.notify import notify
from nightbench.suite.loader import load_suite
from tests.rigs.nights import GitRepository, Nights
from tests.rigs.nvml import StandInNvml
from tests.rigs.runs import Bench
from tests.rigs.slurm import Slurm
from tests.rigs.waiting import wait_until
from tests.upgrades.surface import surface
from tests.upgrades.views import rows_of, view_names

ROOT = Path("/srv/lab")
QUIET_NIGHTS = 6
LARGEST_BYTES = 450_000
_ISOLATE = """
hostname bench-1
mount -t tmpfs none /srv
[ ! -e /etc/machine-id ] || mount --bind /dev/null /etc/machine-id
exec "$@"
"""
_PLACE = {"workdir": str(ROOT / "work"), "python": "/usr/bin/python3", "lock": False}
# The second number stands for a night's noise.
_GEMM = 'printf "shape,tflops\\n=wide,%s.%s\\n" "$(cat "$NIGHTBENCH_SOURCE/$dtype")" $((RANDOM % 9))'
_OLD_RESULTS = """Date;Size;Kernel;Latency (ms);Status
27.03.2024;8;=cmd();0,25;ok
27.03.2024;8;=cmd();0,75;ok
28.03.2024;8;=cmd();0,5;ok
28.03.2024;16;größe;;error
"""


def nightly(connection):
    """Quiet nights, and then one with a regression, a case that breaks and one that is skipped."""
    code, bench = GitRepository(ROOT / "code"), Bench(ROOT / "nightly", {"backend": "local", **_PLACE})
    (bench.folder / "gemm.sh").write_text(_GEMM + "\n")
    gemm = {
        "command": 'bash gemm.sh > "$NIGHTBENCH_RESULTS"',
        "files": ["gemm.sh"],
        "matrix": {"dtype": ["bf16", "fp8"]},
        "metrics": {"tflops": {"unit": "TFLOP/s", "better": "higher", "min": 50}},
    }
    settings = {"name": "nightly", "schedule": "0 2 * * *", "source": {"git": "../code"}, "bisect": False}
    nights = Nights(bench, connection)
    code.commit("Add the kernels", bf16="100", fp8="200")
    for _ in range(QUIET_NIGHTS):
        nights.real({"gemm": gemm}, **settings)
    code.commit("Rename a file")
    code.commit("Tile differently", bf16="80", fp8="160")
    added = {
        "timed": {
            "command": 'sleep 0.5; echo "took 12.5 ms"',
            "warmup": 1,
            "repeats": 2,
            "matrix": {"text": ["größe, 100%"]},
            "results": {"format": "regex", "patterns": {"latency": r"took (\S+) (?P<unit>ms)"}},
        },
        "crash": {"command": "echo 'out of memory' >&2; exit 3"},
        "wide": {"command": "true", "requires": {"gpus": 64}},
    }
    run = nights.real({"gemm": gemm, **added}, **settings)
    nights.confirm(run)
    notify(run, connection, {"team": lambda message: None})
    (finding,) = [number for number, kind, _ in nights.findings() if kind == "regression"]
    bisection = open_bisection(connection, finding, "ci", datetime.now(UTC), None, automatic=False)
    asyncio.run(bisect(bisection, bench.credentials))
    record_answer(bisection, connection)
    (bisection.folder.local_path / AGENT_FILE).write_bytes(b"")
    accept(connection, finding, "fp8 is slower on purpose", "ci", "gemm[dtype=fp8]")
    return nights.judge(run)  # the accepted case now passes, as it will whenever the run is judged again


def on_a_cluster(connection):
    """One job, which shares its node with a stranger's."""
    with Slurm(nodes=1, accounting=False) as slurm:
        os.environ["PATH"] = f"{slurm.bin}:{os.environ['PATH']}"
        neighbour = slurm.sbatch("sleep 3000", "-Jtraining", "--mem=10")
        wait_until(lambda: slurm.state(neighbour) == "RUNNING", 120, 0.3)
        place = {key: _PLACE[key] for key in ("workdir", "python")}
        bench = Bench(ROOT / "cluster", {"backend": "slurm", "exclusive": False, "mem": "100M", **place})
        run = Nights(bench, connection).real({"wait": {"command": "sleep 1"}}, name="cluster")
        record("hpc", Cluster.model_validate(place), connection, OUTSIDE_AIRFLOW.connect_ssh)
    with connection, connection.cursor() as cursor:
        cursor.execute("UPDATE nightbench_data.slurm_jobs SET user_name = 'ci'")
    return run


def from_commands(url):
    """Imports a user's file, exports all that is stored, and makes a project."""

    def nightbench(*arguments):
        environment = os.environ | {"AIRFLOW_CONN_NIGHTBENCH_DB": url}
        subprocess.run([sys.executable, "-m", "nightbench", *arguments], env=environment, check=True)

    (ROOT / "history").mkdir()
    (ROOT / "history/old.csv").write_text(_OLD_RESULTS, "utf-8")
    nightbench("import", "history/old.csv", "--suite", "old", "--param", "size")
    for name in ("export.csv", "export.json"):
        nightbench("export", "--out", f"history/{name}")
    nightbench("init", "project")


def dump(server):
    """Without psql's commands, and without the settings, which differ between versions of Postgres."""
    options = ["--no-owner", "--no-privileges", "--rows-per-insert=1000", "--encoding=UTF8"]
    text = subprocess.check_output(
        [server.programs() / "pg_dump", *options, server.url_of("results")]
    ).decode()
    text = re.sub(
        r"^(\\(un)?restrict .*|SET (?!check_function_bodies)\w+ = .*;|--( .*)?)\n", "", text, flags=re.M
    )
    return re.sub(r"\n{3,}", "\n\n", text).lstrip()


def project_files(runs):
    """The agent is left empty: it is most of a run folder's size, and a run that has ended never starts it."""
    folders = ("history", "project", f"nightly/runs/{BISECTIONS_FOLDER}")
    paths = [path for name in folders for path in (ROOT / name).rglob("*")]
    for run in runs:
        (run.folder.local_path / AGENT_FILE).write_bytes(b"")
        paths += [*Path(run.info.origin).parent.iterdir(), *run.folder.local_path.rglob("*")]
    return {str(path.relative_to(ROOT)): path.read_bytes() for path in paths if path.is_file()}


def packed(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz") as tar:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def require_anonymous(contents, host):
    paths = [Path.home(), locations.shipped(), Path(sys.prefix), Path(sys.base_prefix) / "bin/python"]
    words = [re.escape(str(word)) for word in (*paths, host, getpass.getuser())]
    # A NUL follows the owner in a tar's header, and git gives every file to root.
    private = re.compile(rf"(?<![\w-])({'|'.join(words)})(?![\w\0-])")
    for name, content in contents.items():
        text = (gzip.decompress(content) if name.endswith(".gz") else content).decode(errors="replace")
        if found := private.search(text):
            sys.exit(
                f"{name} holds {found[0]}, of this machine: {text[max(0, found.start() - 80) :][:200]!r}"
            )


def make(scratch, host):
    ROOT.mkdir()
    os.chdir(ROOT)
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    server = Postgres(scratch / "postgres", durable=False)
    server.start()
    try:
        server.ensure_database("results")
        os.environ["NIGHTBENCH_RUNS"] = str(ROOT / "nightly/runs")
        os.environ |= {"HOME": str(ROOT), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        with contextlib.closing(psycopg2.connect(server.url_of("results"))) as connection:
            cluster_run = on_a_cluster(connection)
            os.environ |= StandInNvml(scratch, 1).environment
            runs = [nightly(connection), cluster_run]
            from_commands(server.url_of("results"))
            public = surface(server.url_of("results"), [ROOT / "project"])
            views = {name: rows_of(connection, name) for name in view_names(connection)}
        sql = dump(server).encode()
    finally:
        server.stop()
    if empty := [name for name, rows in views.items() if not rows]:
        sys.exit(f"nothing fills {', '.join(empty)}; add that to {Path(__file__).name}")
    suites = [*(Path(run.info.origin) for run in runs), *ROOT.glob("project/include/suites/*.yaml")]
    plans = {str(f.relative_to(ROOT)): [[c.target, c.id] for c in load_suite(f).cases] for f in suites}
    files = project_files(runs) | {"expected.json": json.dumps({"views": views, "plans": plans}).encode()}
    os.environ["HOME"] = os.path.expanduser(f"~{getpass.getuser()}")
    require_anonymous(files | {"database.sql": sql}, host)
    return {
        "database.sql": sql,
        "files.tar.xz": packed(files),
        "surface.txt": "\n".join([*public, ""]).encode(),
    }


def main():
    if len(sys.argv) == 1:
        inside = [sys.executable, "-m", __spec__.name, os.uname().nodename]
        os.execvp("unshare", ["unshare", "--uts", "--mount", "sh", "-ec", _ISOLATE, "sh", *inside])
    if os.uname().nodename != "bench-1":
        sys.exit("this takes no arguments")
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    release = Path(__file__).resolve().parent / "releases" / f"{metadata.version('nightbench')}-{commit}"
    if release.exists():
        sys.exit(f"{release} exists, and a release's fixtures never change")
    with tempfile.TemporaryDirectory() as scratch:
        fixtures = make(Path(scratch), host=sys.argv[1])
    if (size := sum(map(len, fixtures.values()))) > LARGEST_BYTES:
        sys.exit(f"the fixtures would take {size:,} bytes, and may take {LARGEST_BYTES:,}")
    release.mkdir(parents=True)
    for name, content in fixtures.items():
        (release / name).write_bytes(content)
    print(f"Wrote {size:,} bytes to {release}")


if __name__ == "__main__":
    main()
