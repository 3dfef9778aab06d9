"""docker-compose.yaml, without an engine: its syntax, and that it agrees with the embedded stack.

scripts/check_compose.py starts it.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from nightbench.stack import Stack, settings
from nightbench.stack.airflow_server import COMPONENTS
from tests.rigs.programs import from_conda

CHECKOUT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((CHECKOUT / "docker-compose.yaml").read_text())["services"]
ENVIRONMENT = SERVICES["scheduler"]["environment"]


def make_secrets(folder):
    for name in ("secrets", "demo-keys"):
        (folder / name).mkdir(exist_ok=True)
    script = CHECKOUT / "docker" / "make_secrets.py"
    subprocess.run([sys.executable, script, folder / "secrets", folder / "demo-keys"], check=True)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("*/*")}


@pytest.fixture
def embedded(tmp_path):
    return Stack(tmp_path / "home", tmp_path)


def test_every_component_has_the_embedded_stacks_settings():
    for name in (*COMPONENTS, "migrate"):
        assert SERVICES[name]["environment"] == ENVIRONMENT
    expected = settings.FIXED | settings.TUNING
    assert {name: ENVIRONMENT.get(name) for name in expected} == expected


def test_neither_sets_an_option_that_the_other_forgets(embedded, monkeypatch):
    monkeypatch.setattr("os.environ", {"PATH": "/usr/bin:/bin"})
    ours = {name for name in embedded.environment() if name.startswith("AIRFLOW__")}
    theirs = {name.removesuffix("_CMD") for name in ENVIRONMENT if name.startswith("AIRFLOW__")}
    assert theirs <= ours
    # A volume's path never moves, so the default folders for logs are right there.
    assert all(re.search("LOG_(FOLDER|DIRECTORY)$", name) for name in ours - theirs)


def test_airflow_knows_every_option():
    template = next(Path(sys.prefix).glob("lib/*/site-packages/airflow/config_templates/config.yml"))
    known = yaml.load(template.read_text(), yaml.CSafeLoader)
    for name in (name for name in ENVIRONMENT if name.startswith("AIRFLOW__")):
        _, section, option = name.removesuffix("_CMD").lower().split("__")
        assert option in known[section]["options"]
        # Airflow runs a command for sensitive options only.
        assert not name.endswith("_CMD") or known[section]["options"][option]["sensitive"]


def test_ports_are_on_loopback_and_servers_have_health_checks():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert len(ports) == 2
    assert all(port.startswith("127.0.0.1:") for port in ports)
    assert {name for name, service in SERVICES.items() if "healthcheck" not in service} == {
        "secrets",
        "migrate",
    }


def test_every_containers_log_has_a_limit():
    assert all({"max-size", "max-file"} <= set(each["logging"]["options"]) for each in SERVICES.values())


@pytest.mark.slow
def test_secrets_are_made_once_and_fit_the_services(tmp_path, embedded):
    (tmp_path / "volumes").mkdir()
    files = make_secrets(tmp_path / "volumes")
    assert make_secrets(tmp_path / "volumes") == files
    text = (CHECKOUT / "docker-compose.yaml").read_text() + (CHECKOUT / "docker/sshd_config").read_text()
    assert set(re.findall(r"/((?:secrets|demo-keys)/[\w.]+)", text)) <= set(files)

    connections = json.loads(files["secrets/connections.json"])
    assert set(connections) == {"nightbench_db", "nightbench_demo_ssh"}
    embedded.environment()
    for conn_id, connection in connections.items():
        own = json.loads(embedded.connection(conn_id))
        assert connection["host"] in SERVICES
        assert connection.keys() == own.keys()
        assert connection.get("extra", {}).keys() == own.get("extra", {}).keys()
    assert connections["nightbench_db"]["schema"] != SERVICES["postgres"]["environment"]["POSTGRES_DB"]


@pytest.mark.slow
def test_compose_accepts_the_file():
    compose = from_conda("docker-compose") / "bin" / "docker-compose"
    command = [compose, "config", "--format=json"]
    done = subprocess.run(command, cwd=CHECKOUT, env={"NIGHTBENCH_PORT": "9000"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    services = json.loads(done.stdout)["services"]
    assert services["api-server"]["environment"]["AIRFLOW__API__BASE_URL"] == "http://127.0.0.1:9000"
    volumes = [volume for service in services.values() for volume in service["volumes"]]
    assert all(Path(volume["source"]).exists() for volume in volumes if volume["type"] == "bind")
