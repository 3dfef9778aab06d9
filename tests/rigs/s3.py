"""A real S3-compatible server, SeaweedFS, on loopback."""

import contextlib
import json
import os
import secrets
import uuid
from pathlib import Path
from unittest import mock

import fsspec
import pytest

from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort
from tests.rigs.programs import from_conda

BUCKET = "nightbench"
_PARTS = ("master", "volume", "filer", "s3")


class S3:
    def __init__(self, folder):
        self._folder, self._daemon = folder, Daemon("seaweedfs", folder)
        self._key, self._secret = secrets.token_hex(8), secrets.token_hex(16)

    def environment(self):
        """Everything is explicit, or a client would look for credentials at a cloud's metadata address."""
        return {
            "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{self._port('s3.port').number}",
            "AWS_ACCESS_KEY_ID": self._key,
            "AWS_SECRET_ACCESS_KEY": self._secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    @contextlib.contextmanager
    def in_use(self, **changed):
        """This process, and those that it starts, reach this server and no other store."""
        others = {
            name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "FSSPEC_"))
        }
        clients = fsspec.get_filesystem_class("s3")
        with mock.patch.dict(os.environ, others | self.environment() | changed, clear=True):
            clients.clear_instance_cache()
            try:
                yield
            finally:
                clients.clear_instance_cache()

    def new_url(self):
        return f"s3://{BUCKET}/{uuid.uuid4().hex[:8]}"

    def start(self):
        login = {"accessKey": self._key, "secretKey": self._secret}
        identity = {"name": "tests", "credentials": [login], "actions": [f"Admin:{BUCKET}"]}
        (self._folder / "logins.json").write_text(json.dumps({"identities": [identity]}))
        ports = [f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
        options = {
            "dir": ".",
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            **{name: self._port(name).claim() for name in ports},
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256,
            "master.raftHashicorp": "true",
            "master.electionTimeout": "1s",
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "logins.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [from_conda("seaweedfs") / "bin/weed", "server", *(f"-{k}={v}" for k, v in options.items())]
        self._daemon.start(
            command, {"HOME": str(self._folder), "TMPDIR": str(self._folder)}, cwd=self._folder
        )
        self._daemon.wait_until(lambda: "Start Seaweed S3 API Server" in self._daemon.log.read_text(), 120)
        with self.in_use():
            fsspec.filesystem("s3").call_s3("create_bucket", Bucket=BUCKET)
            self._daemon.wait_until(_takes_a_file, 120)

    def stop(self):
        self._daemon.stop(grace_s=0)
        for part in _PARTS:  # no option moves these
            Path(f"/tmp/seaweedfs-{part}-grpc-{self._port(f'{part}.port.grpc').number}.sock").unlink(
                missing_ok=True
            )

    @property
    def pid(self):
        return self._daemon.pid

    def _port(self, name):
        return KeptPort(self._folder / "ports" / name)


def _takes_a_file():
    """The server answers before it has a volume to write to."""
    try:
        fsspec.filesystem("s3").pipe_file(f"{BUCKET}/first", bytes(100_000))
    except OSError:
        return False
    return True


@contextlib.contextmanager
def running_s3(folder):
    server = S3(folder)
    try:
        server.start()
        with server.in_use():
            yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with running_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server
