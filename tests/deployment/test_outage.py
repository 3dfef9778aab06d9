"""The object store goes away while a round is being watched."""

import asyncio
from datetime import UTC, datetime

import pytest

from nightbench.run.folder import RunFolder
from nightbench.steps.detect import detect_hardware
from nightbench.steps.prepare import Request, prepare
from tests.rigs.runs import Bench, local_target
from tests.rigs.s3 import running_s3

pytestmark = pytest.mark.slow


def test_the_benchmark_is_watched_to_its_end(tmp_path, tmp_path_factory, monkeypatch, caplog):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    bench = Bench(tmp_path, local_target(tmp_path))
    file = bench.write(
        {"b": {"command": 'until [ -e "$shared/go" ]; do sleep 0.1; done; echo > "$shared/ended"'}}
    )
    with running_s3(tmp_path_factory.mktemp("s3")) as s3, s3.in_use(AWS_MAX_ATTEMPTS="1"):
        request = Request(file, "test", datetime.now(UTC), "manual")
        run = asyncio.run(prepare(request, RunFolder(s3.new_url()), bench.credentials))
        asyncio.run(detect_hardware(run, "rig", bench.credentials))

        def lose_the_store(_name, _progress):
            s3.stop()
            (bench.shared / "go").touch()

        assert bench.watch(run, bench.submit(run), tell=lose_the_store)
    assert (bench.shared / "ended").exists()
    assert "cannot use s3://" in caplog.text
