"""A real Prometheus on loopback, with the configuration and the rules that the manual gives."""

import contextlib
import re

import httpx
import yaml

from nightbench.locations import shipped
from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort
from tests.rigs.programs import from_conda


@contextlib.contextmanager
def scraping(url, folder):
    """Gives a function that answers a query with pairs of labels and value. The token is in `folder`."""
    manual = (shipped() / "docs/monitoring.md").read_text()
    files = {n: yaml.safe_load(text) for n, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", manual, re.S)}
    files["prometheus.yml"]["global"] = {"evaluation_interval": "500ms"}
    files["prometheus.yml"]["scrape_configs"][0] |= {
        "scheme": "http",
        "scrape_interval": "3s",
        "static_configs": [{"targets": [url.removeprefix("http://")]}],
    }
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content))
    address, daemon = f"{LOOPBACK}:{KeptPort(folder / 'port').claim()}", Daemon("prometheus", folder)

    def query(expression):
        with contextlib.suppress(httpx.TransportError):
            answer = httpx.get(
                f"http://{address}/api/v1/query", params={"query": expression}, trust_env=False
            )
            if answer.status_code != 503:
                return [(each["metric"], float(each["value"][1])) for each in answer.json()["data"]["result"]]
        return None

    daemon.start(
        [from_conda("prometheus") / "bin/prometheus", f"--web.listen-address={address}"], {}, cwd=folder
    )
    try:
        daemon.wait_until(lambda: query("1 + vector(1)"), 120)
        yield query
    finally:
        daemon.stop(grace_s=0)
