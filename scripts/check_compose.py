"""Build and start docker-compose.yaml, run the demo behind a TLS proxy, restart it all, and find the data again.

Usage: .venv/bin/python scripts/check_compose.py [--stand-ins FOLDER]

It works on a copy of the checkout, as a Compose project with a random name and free ports, and removes that
project's containers, volumes and images at the end. It needs Docker with Compose, nginx and openssl.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import httpx
import psycopg2
import stand_ins

from nightbench.errors import NightbenchError

CHECKOUT = Path(__file__).resolve().parent.parent
PATIENCE_S = 600
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
ONE_TIME = {"secrets", "migrate"}
ADDED_SUITE = """
version: 2
name: added
targets:
  demo: {backend: ssh, connection: nightbench_demo_ssh}
benchmarks:
  nothing: {command: "true"}
"""


class Failed(Exception):
    pass


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failed(f"{what}: found {found!r}, but expected {wanted!r}")
    print(f"ok  {what}", flush=True)


def run(command: Sequence[str | Path], **options: Any) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-40:])
        raise Failed(f"`{' '.join(map(str, command))}` exited {done.returncode}:\n{said}")
    return str(done.stdout)


def wait_for(what: str, is_done: Callable[[], object]) -> None:
    until = time.monotonic() + PATIENCE_S
    while not is_done():
        if time.monotonic() > until:
            raise Failed(f"waited {PATIENCE_S} s for {what}")
        time.sleep(1)


@contextlib.contextmanager
def timed(what: str) -> Iterator[None]:
    print(f"== {what}", flush=True)
    began = time.monotonic()
    yield
    print(f"    {time.monotonic() - began:.0f} s", flush=True)


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Project:
    """A Compose project that shares no name, port, setting or suite with the user's own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = f"nightbench-check-{uuid.uuid4().hex[:12]}"
        self.port, self.postgres_port, self.proxy_port = free_ports(3)
        self.url = f"https://127.0.0.1:{self.proxy_port}"
        self.certificate = folder / "certificate.pem"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("COMPOSE_", "NIGHTBENCH_"))}
        self.environment = inherited | {
            "NIGHTBENCH_PORT": str(self.port),
            "NIGHTBENCH_POSTGRES_PORT": str(self.postgres_port),
            "NIGHTBENCH_URL": self.url,
        }

    def copy_checkout(self) -> None:
        """Without the user's own suites and DAGs, whose schedules would start."""
        for name in ("docker", "scripts", "src", "plugins", "include"):
            shutil.copytree(CHECKOUT / name, self.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.rmtree(self.folder / "include/suites")
        (self.folder / "include/clusters.yaml").unlink(missing_ok=True)
        for name in (
            *("docker-compose.yaml", "Dockerfile", ".dockerignore"),
            *("README.md", "pyproject.toml", "requirements.txt"),
            *("dags/benchmarks.py", "dags/cluster_history.py", "include/suites/demo.yaml"),
        ):
            (self.folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(CHECKOUT / name, self.folder / name)

    def compose(self, *arguments: str) -> str:
        command = ["docker", "compose", "--project-name", self.name, *arguments]
        return run(command, cwd=self.folder, env=self.environment)

    def remove(self) -> None:
        self.compose("down", "--volumes")
        # `down --rmi` misses the images of the classic builder.
        if images := run(["docker", "images", "--format={{.Repository}}", f"{self.name}-*"]).split():
            run(["docker", "image", "rm", *images])

    def inside(self, service: str, *command: str) -> str:
        return self.compose("exec", "-T", service, *command).strip()

    def containers(self) -> dict[str, Any]:
        found = json.loads(run(["docker", "inspect", *self.compose("ps", "--all", "--quiet").split()]))
        return {each["Config"]["Labels"]["com.docker.compose.service"]: each for each in found}

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """Through the published port, with the password."""
        password = self.inside("api-server", "cat", "/secrets/postgres_password")
        address = f"postgresql://nightbench@127.0.0.1:{self.postgres_port}/nightbench"
        with contextlib.closing(psycopg2.connect(address, password=password)) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall()


@contextlib.contextmanager
def proxy(project: Project) -> Iterator[None]:
    """nginx with the settings that the manual recommends."""
    folder = project.folder
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", str(folder / "key.pem"), "-out", str(project.certificate)]
    run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files])
    server = (
        (CHECKOUT / "docker/nginx.conf")
        .read_text()
        .replace("listen 443", f"listen 127.0.0.1:{project.proxy_port}")
        .replace("127.0.0.1:8080", f"127.0.0.1:{project.port}")
        .replace("/etc/ssl/nightbench/", "")
    )
    temporary = "".join(
        f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
        f"http {{ access_log off; {temporary}\n{server}}}"
    )
    with subprocess.Popen([str(NGINX), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            yield
        finally:
            nginx.terminate()


def start(project: Project) -> None:
    project.compose("up", "--wait")
    containers = project.containers()
    states = {
        name: each["State"].get("Health", {}).get("Status") or f"exited {each['State']['ExitCode']}"
        for name, each in containers.items()
    }
    wanted = {
        name: "exited 0" if name in ONE_TIME else "healthy"
        for name in project.compose("config", "--services").split()
    }
    expect("every service is healthy, or has done its job", states, wanted)
    limits = [each["HostConfig"]["LogConfig"]["Config"] for each in containers.values()]
    expect("every container's log has a limit", all("max-size" in each for each in limits), True)


def log_in(project: Project, password: str) -> httpx.Client:
    """As a browser does, by a cookie."""
    trust = ssl.create_default_context(cafile=project.certificate)
    browser = httpx.Client(base_url=project.url, verify=trust, trust_env=False, timeout=120)
    expect("the API needs a login", browser.get("/nightbench/api/v1/runs").status_code, 401)
    answer = browser.post("/auth/token", json={"username": "admin", "password": password})
    expect("the generated password logs in", answer.status_code, 201)
    browser.cookies["_token"] = answer.json()["access_token"]
    return browser


def check_proxy_headers(project: Project, browser: httpx.Client) -> None:
    goal = browser.get("/nightbench/api/v1/runs/").headers.get("location")
    expect("a redirect stays on https", goal, f"{project.url}/nightbench/api/v1/runs")


def run_demo(project: Project, browser: httpx.Client) -> str:
    """With the manual's command. Returns the run's id."""
    wait_for("the DAG", lambda: browser.get("/api/v2/dags/demo").is_success)
    name = uuid.uuid4().hex
    project.inside("scheduler", "airflow", "dags", "trigger", "demo", "--run-id", name)
    path = f"/api/v2/dags/demo/dagRuns/{name}"
    wait_for("the run's end", lambda: browser.get(path).json()["state"] in ("success", "failed"))
    tasks = browser.get(f"{path}/taskInstances").json()["task_instances"]
    ends = {(each["state"], each["try_number"]) for each in tasks}
    expect("every task succeeded at its first try", ends, {("success", 1)})
    log = browser.get(f"{path}/taskInstances/load/logs/1").text
    expect("the API server has the tasks' logs", "Loaded 6 executions" in log, True)
    ((run_id, status),) = project.rows(
        f"SELECT run_id, status FROM nightbench.runs WHERE dag_run_id = '{name}'"
    )
    expect("the run is stored as passed", status, "passed")
    return str(run_id)


def check_results(project: Project, browser: httpx.Client, run_id: str) -> None:
    def count(view: str, condition: str) -> Any:
        query = f"SELECT count(*) FROM nightbench.{view} WHERE run_id = '{run_id}' AND {condition}"
        return project.rows(query)[0][0]

    expect("five cases passed", count("cases", "status = 'passed'"), 5)
    expect("they have three repeats each", count("results", "metric = 'wall_time' AND value > 0"), 15)
    expect("the hardware is stored", count("hardware", "cpu_threads > 0"), 1)
    expect("telemetry is stored", count("telemetry", "own_cpu_cores > 0") > 0, True)
    ((series,),) = project.rows("SELECT min(series_id) FROM nightbench.series WHERE suite = 'demo'")
    for path, text in {
        "/": "Airflow",
        "/nightbench/": "demo",
        "/nightbench/runs": run_id,
        f"/nightbench/runs/{run_id}": "cpu[kernel=hash]",
        f"/nightbench/series/{series}": "demo",
        f"/nightbench/runs/{run_id}/allure": "Allure",
        f"/nightbench/runs/{run_id}/files/trend.png": "PNG",
        f"/nightbench/api/v1/runs/{run_id}/logs?case=disk": "disk",
    }.items():
        page = browser.get(path)
        expect(f"{path} shows {text}", (page.status_code, text in page.text), (200, True))


def run_added_suite(project: Project, browser: httpx.Client) -> None:
    (project.folder / "include/suites/added.yaml").write_text(ADDED_SUITE)
    wait_for("the added suite", lambda: browser.get("/api/v2/dags/added").is_success)
    rows = json.loads(project.inside("scheduler", "nightbench", "check", "added", "--json"))
    expect("`nightbench check` passes in a container", {each["ok"] for each in rows}, {True})
    access = {"NIGHTBENCH_TOKEN": browser.cookies["_token"], "SSL_CERT_FILE": str(project.certificate)}
    command = [sys.executable, "-m", "nightbench", "run", "added", "--server", project.url]
    said = run(command, cwd=project.folder, env=project.environment | access, timeout=PATIENCE_S)
    expect("`run --server` runs a suite that was added", said.splitlines()[-2], "added passed: 1 passed")


def check(project: Project) -> None:
    with timed("Building the image"):
        project.compose("build")
    with timed("Starting on empty volumes"):
        start(project)
    password = project.inside("api-server", "cat", "/secrets/admin_password")
    with timed("Running the demo"):
        browser = log_in(project, password)
        check_proxy_headers(project, browser)
        first = run_demo(project, browser)
        check_results(project, browser, first)
    with timed("Adding a suite, with no rebuild"):
        run_added_suite(project, browser)
    results = "SELECT r::text FROM nightbench.results r ORDER BY 1"
    before, containers = project.rows(results), project.containers()
    expect("no container restarted", sum(each["RestartCount"] for each in containers.values()), 0)
    with timed("Removing every container, and starting again"):
        project.compose("down")
        start(project)
        browser = log_in(project, password)
        expect(f"all {len(before)} results are still there", project.rows(results), before)
        expect("so is Airflow's history", browser.get("/api/v2/dags/~/dagRuns").json()["total_entries"], 2)
        check_results(project, browser, first)
    with timed("Running the demo again"):
        second = run_demo(project, browser)
        points = "SELECT series_id FROM nightbench.points WHERE run_id = '{}' ORDER BY 1"
        expect("it adds to the same series", *(project.rows(points.format(each)) for each in (second, first)))
        nodes = project.rows("SELECT DISTINCT node FROM nightbench.hardware")
        expect("and on the same node", nodes, [("demo-target",)])


def check_in_copy(has_stand_ins: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="nightbench-compose-") as folder:
        project = Project(Path(folder))
        project.copy_checkout()
        if has_stand_ins:
            stand_ins.write_override(project.folder)
        try:
            with proxy(project):
                check(project)
        except (Failed, httpx.HTTPError):
            with contextlib.suppress(Failed):
                print(project.compose("logs", "--tail=15"), flush=True)
            raise
        finally:
            project.remove()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--stand-ins",
        type=Path,
        metavar="FOLDER",
        help="use no image registry: start a private engine, with base images that are made and kept in FOLDER",
    )
    folder = parser.parse_args().stand_ins
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.umask(0o022)  # The containers' user must read the copy.
    try:
        if not (NGINX and shutil.which("docker") and shutil.which("openssl")):
            raise Failed("this needs docker with Compose, nginx and openssl; install what is missing")
        with stand_ins.engine(folder.resolve()) if folder else contextlib.nullcontext():
            check_in_copy(has_stand_ins=bool(folder))
    except (Failed, NightbenchError, httpx.HTTPError) as error:
        print(f"FAILED: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(
        f"Compose works, on {'stand-ins for' if folder else 'the real'} {stand_ins.PYTHON} and {stand_ins.POSTGRES}."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
