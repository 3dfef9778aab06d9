"""The shipped vLLM suite as it is, with a small real HTTP server in vLLM's place and stand-in GPUs."""

import asyncio
import os
import socket
import sys
from datetime import UTC, datetime

import pytest
import yaml

from nightbench import locations
from nightbench.run.folder import RunFolder
from nightbench.steps.prepare import Request, prepare
from nightbench.suite.cases import Selection
from tests.rigs.nvml import StandInNvml
from tests.rigs.runs import Bench, by_case, local_target, values_of

VLLM = """
import http.server, os, sys, time, urllib.request
given = dict(zip(sys.argv, sys.argv[1:]))
if sys.argv[1] == "--version":
    print("0.11.2")
elif sys.argv[1] == "serve":
    class Model(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200); self.end_headers(); self.wfile.write(b"x" * 256)
    print(given["--tensor-parallel-size"], file=open(os.environ["STARTS"], "a"), flush=True)
    http.server.HTTPServer((given["--host"], int(given["--port"])), Model).serve_forever()
else:
    print("Starting main benchmark run...")
    began, count = time.time(), int(given["--num-prompts"])
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    tokens = sum(len(client.open(given["--base-url"]).read()) for _ in range(count))
    time.sleep(0.5)
    took = time.time() - began
    print("============ Serving Benchmark Result ============")
    print(f"Successful requests: {count}\\nTotal generated tokens: {tokens}")
    print(f"Output token throughput (tok/s): {tokens / took:.2f}")
    print(f"Median TTFT (ms): {1000 * took / count:.2f}\\nMedian TPOT (ms): {1000 * took / tokens:.2f}")
    print("=" * 50)
"""


@pytest.mark.slow
def test_the_vllm_example_gives_throughput_and_energy_per_token(tmp_path, monkeypatch):
    (tmp_path / "vllm").write_text(f"#!{sys.executable}{VLLM}")
    (tmp_path / "vllm").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "STARTS": str(tmp_path / "starts")}
    for name, value in (environment | StandInNvml(tmp_path, 2).environment).items():
        monkeypatch.setenv(name, value)
    suite = yaml.safe_load((locations.shipped() / "include/suites/vllm-sweep.yaml").read_text())
    suite["targets"]["here"] |= local_target(tmp_path)
    (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite, sort_keys=False))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        chosen = Selection(
            cases="*[concurrency=?,*", repeats=1, variables={"port": str(free.getsockname()[1])}
        )
    bench = Bench(tmp_path, {})
    request = Request(tmp_path / "suite.yaml", "test", datetime.now(UTC), "manual", chosen)
    cases = by_case(
        bench.measure(asyncio.run(prepare(request, RunFolder(tmp_path / "runs"), bench.credentials)))
    )
    assert [each.status for each in cases.values()] == ["passed"] * 4 + ["skipped"] * 2, cases
    assert (tmp_path / "starts").read_text() == "1\n2\n"
    case = cases["serve[concurrency=4,tp=2]"]
    assert values_of(case, "total_output_tokens") == [40 * 256]
    assert values_of(case, "energy_per_token") == [
        pytest.approx(2 * 60 * case.telemetry.duration_s / 10240, rel=0.25)
    ]
