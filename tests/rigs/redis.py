"""A real Redis on loopback."""

import contextlib
import secrets

from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort
from tests.rigs.programs import from_conda


@contextlib.contextmanager
def running_redis(folder):
    """Gives its URL."""
    daemon, port, password = Daemon("redis", folder), KeptPort(folder / "port").claim(), secrets.token_hex(16)
    options = ["--bind", LOOPBACK, "--port", str(port), "--requirepass", password, "--save", ""]
    daemon.start([from_conda("redis-server") / "bin/redis-server", *options], {}, cwd=folder)
    try:
        daemon.wait_until(lambda: "Ready to accept connections" in daemon.log.read_text(), 60)
        yield f"redis://:{password}@{LOOPBACK}:{port}/0"
    finally:
        daemon.stop(grace_s=0)
