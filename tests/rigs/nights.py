"""A suite's past, put straight into Postgres, and nights that are judged against it."""

import asyncio
import contextlib
import dataclasses
import http.server
import json
import random
import subprocess
import threading
import uuid
from datetime import UTC, datetime, timedelta

from nightbench.run.executions import Execution, Machine, Outcome, Value, read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.folder import RunFolder
from nightbench.run.record import RunInfo, record_of
from nightbench.run.tables import write_outcome
from nightbench.steps.judging.confirm import confirm
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.steps.prepare import Request, prepare
from nightbench.store import telemetry
from nightbench.store.migrations import migrate
from nightbench.store.runs import save_run
from nightbench.suite.cases import Selection
from nightbench.telemetry.records import HostSummary, Statistic, Summary
from tests.rigs.runs import by_case


def measured(
    level, case="bench", *, metric="score", unit=None, better="higher", repeats=3, host="", **fields
):
    """A made-up execution whose repeats lie within 0.2% of `level`."""
    values = tuple(
        Value(number, metric, "{}", level * (1 + 0.002 * (number - (repeats + 1) / 2)), unit, better, True)
        for number in range(1, repeats + 1)
    )
    return Execution(
        "rig", host, case.partition("[")[0], case, "passed", values=values, trended=True, **fields
    )


def load_of(cores):
    """A made-up telemetry summary with this much foreign load."""
    return Summary(duration_s=1.0, hosts=(HostSummary(foreign_cpu_cores=steady(cores)),))


def steady(level):
    return Statistic(level, level, level, level)


def with_facts(executions, facts):
    hardware = {"key": Machine("rig", "", None, facts)} if facts else {}
    return Outcome(
        tuple(dataclasses.replace(e, hardware=e.hardware or ("key" if facts else None)) for e in executions),
        hardware,
    )


def store_telemetry(connection, run_id, ids, outcome):
    rows = zip(ids, outcome.executions, strict=True)
    telemetry.replace(
        connection, run_id, [(number, each.telemetry, []) for number, each in rows if each.telemetry]
    )


def seed(connection, suite, executions, *, nights=20, noise=0.01, facts=None, revision=None):
    """Repeats `executions` on each of the last nights, with noise. Like imported runs, these are never judged."""
    migrate(connection)
    dice, today = random.Random(7), datetime.now(UTC)
    with connection:
        for age in range(nights, 0, -1):
            info = RunInfo(f"{suite}-{age}", suite, today - timedelta(days=age), "import", revision=revision)
            tonight = []
            for each in executions:
                factor = 1 + dice.gauss(0, noise)
                values = tuple(value._replace(value=value.value * factor) for value in each.values)
                tonight.append(dataclasses.replace(each, values=values, revision=revision))
            outcome = with_facts(tonight, facts)
            store_telemetry(connection, info.run_id, save_run(connection, record_of(info, outcome)), outcome)


class Nights:
    """Takes runs of a `Bench` from `load` to `confirm`."""

    def __init__(self, bench, connection):
        self.bench, self.connection = bench, connection
        migrate(connection)

    def seed(self, *executions, **options):
        seed(self.connection, "suite", executions, **options)

    def made_up(self, *executions, facts=None, selection=None, judged=True, benchmarks=None, **settings):
        """A night with these executions in place of measuring."""
        benchmarks = benchmarks or {each.benchmark: {"command": "true"} for each in executions}
        file = self.bench.write(benchmarks, **settings)
        request = Request(file, uuid.uuid4().hex, datetime.now(UTC), "manual", selection or Selection())
        run = asyncio.run(prepare(request, RunFolder(self.bench.folder / "runs"), self.bench.credentials))
        outcome = with_facts(executions, facts)
        write_outcome(run, outcome)
        bare = tuple(dataclasses.replace(each, telemetry=None) for each in outcome.executions)
        load(run, dataclasses.replace(outcome, executions=bare), self.connection)
        with self.connection:
            ids = self.query(
                "SELECT id FROM nightbench_data.executions WHERE run_id = %s ORDER BY id", run.info.run_id
            )
            store_telemetry(self.connection, run.info.run_id, [number for (number,) in ids], outcome)
        return self.judge(run) if judged else run

    def confirmed(self, level, *others, selection=None, facts=None, settings=None, **fields):
        """A made-up night on which `bench` was measured three times at this level."""
        again = [measured(level * (1 + n / 1000), attempt=n, purpose="confirm", **fields) for n in (2, 3)]
        return self.made_up(
            measured(level, **fields), *again, *others, selection=selection, facts=facts, **settings or {}
        )

    def real(self, benchmarks, selection=None, **settings):
        """Measured for real, loaded and judged."""
        run = self.bench.open(benchmarks, selection, **settings)
        load(run, self.bench.measure(run), self.connection)
        return self.judge(run)

    def judge(self, run):
        judge(run, read_outcome(run.folder), self.connection)
        return run

    def confirm(self, run, **options):
        options.setdefault("connect", lambda: contextlib.nullcontext(self.connection))
        return asyncio.run(confirm(run, credentials=self.bench.credentials, **options))

    def query(self, statement, *values):
        with self.connection.cursor() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall()

    def findings(self):
        return self.query("SELECT finding_id, kind, state FROM nightbench.findings ORDER BY finding_id")

    def state(self, case="bench"):
        return self.query('SELECT state FROM nightbench.series WHERE "case" = %s', case)[0][0]


def cases_of(run):
    return by_case(read_outcome(run.folder))


def kinds_of(run):
    return [(finding.kind, finding.new) for finding in read_findings(run.folder)]


class GitRepository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        done = subprocess.run(
            ["git", *who, *arguments], cwd=self.path, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def commit(self, subject, **files):
        for name, text in files.items():
            (self.path / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--quiet", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")


@contextlib.contextmanager
def webhook():
    """A real HTTP server on loopback. It has `url`, the `texts` that it took, and a `status` to answer with."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.texts.append(body["text"])
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.texts, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}/services/very-secret"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
