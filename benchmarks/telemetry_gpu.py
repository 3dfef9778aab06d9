"""The telemetry figures that need an NVIDIA GPU (Volta or later) and PyTorch.

    python benchmarks/telemetry_gpu.py [--seconds 12] [--pairs 5] [--record samples.csv.gz]

A matrix product runs in turn with and without the sampler. The script prints how much the sampler slowed it,
what the sampler cost, and how far each way of finding energy is from the counter read by the workload itself:
nightbench, `nvidia-smi -l 1` with power times interval, and Zeus if it is installed.
"""

import argparse
import contextlib
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import pynvml

from nightbench.telemetry.reading import read_stream
from nightbench.telemetry.summary import summarise

SIZE = 8192
REST_S = 2.0


@dataclass(frozen=True)
class Run:
    window: tuple[float, float]
    products_per_s: float
    energy_j: float


class Workload:
    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._matrix = self._torch.randn(SIZE, SIZE, device="cuda", dtype=self._torch.float16)
        self.uuid = f"GPU-{self._torch.cuda.get_device_properties(0).uuid}"
        pynvml.nvmlInit()
        self._handle = pynvml.nvmlDeviceGetHandleByUUID(self.uuid)
        self.model = pynvml.nvmlDeviceGetName(self._handle)

    def run(self, seconds: float) -> Run:
        self._torch.cuda.synchronize()
        before_mj, start, products = pynvml.nvmlDeviceGetTotalEnergyConsumption(self._handle), time.time(), 0
        while time.time() < start + seconds:
            for _ in range(10):
                self._torch.mm(self._matrix, self._matrix)
            self._torch.cuda.synchronize()
            products += 10
        end, after_mj = time.time(), pynvml.nvmlDeviceGetTotalEnergyConsumption(self._handle)
        return Run((start, end), products / (end - start), (after_mj - before_mj) / 1000)


@contextlib.contextmanager
def sampling(folder: Path) -> Iterator[list[psutil.Process]]:
    program = f"from nightbench.agent.sampling import sample; sample({str(folder)!r}, 0.2, {os.getpid()})"
    with subprocess.Popen([sys.executable, "-c", program]) as sampler:
        try:
            while not (folder / "ready").exists() and sampler.poll() is None:
                time.sleep(0.05)
            yield [psutil.Process(sampler.pid), *psutil.Process(sampler.pid).children()]
        finally:
            sampler.terminate()


def cpu_s(processes: list[psutil.Process]) -> float:
    return float(sum(sum(each.cpu_times()[:2]) for each in processes))


def sampled(workload: Workload, seconds: float, record: Path | None) -> tuple[Run, float, float, float]:
    """The run, the error of its energy, and the sampler's share of a core and bytes of memory."""
    with tempfile.TemporaryDirectory() as folder:
        with sampling(Path(folder)) as processes:
            time.sleep(REST_S)
            before_s = cpu_s(processes)
            run = workload.run(seconds)
            share = (cpu_s(processes) - before_s) / (run.window[1] - run.window[0])
            memory = sum(each.memory_full_info().pss for each in processes)
        samples = read_stream(Path(folder), "node").between(
            run.window[0] - 1, run.window[1] + 1, [workload.uuid]
        )
    if record:
        record.write_bytes(samples.to_bytes())
    energy_j = summarise(samples, [run.window], marked=True).energy_j
    if energy_j is None:
        sys.exit("the sampler recorded no energy for this GPU")
    return run, energy_j / run.energy_j - 1, share, memory


def nvidia_smi_error(workload: Workload, seconds: float) -> float:
    time.sleep(REST_S)
    query = [
        "nvidia-smi",
        "-i",
        workload.uuid,
        "--query-gpu=power.draw",
        "--format=csv,noheader,nounits",
        "-l",
        "1",
    ]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as logger:
        run = workload.run(seconds)
        logger.terminate()
        return sum(map(float, logger.communicate()[0].split())) / run.energy_j - 1


def zeus_error(workload: Workload, seconds: float) -> str:
    try:
        monitor: Any = importlib.import_module("zeus.monitor").ZeusMonitor(gpu_indices=[0])
    except Exception as error:
        return f"not run ({error})"
    time.sleep(REST_S)
    monitor.begin_window("products")
    run = workload.run(seconds)
    return f"{monitor.end_window('products').total_energy / run.energy_j - 1:+.2%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=12)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--record", type=Path, help="keep the last run's samples in this file")
    options = parser.parse_args()
    try:
        workload = Workload()
    except (ImportError, AssertionError, RuntimeError, pynvml.NVMLError) as error:
        sys.exit(f"this benchmark needs an NVIDIA GPU and PyTorch: {error}")
    workload.run(2 * options.seconds)  # until its temperature settles

    def alone() -> float:
        time.sleep(REST_S)
        return workload.run(options.seconds).products_per_s

    # Each sampled run is set against the plain runs on both sides of it, which cancels a drift in heat.
    plain, measured = [alone()], []
    for _ in range(options.pairs):
        measured.append(sampled(workload, options.seconds, options.record))
        plain.append(alone())
    runs, errors, shares, memories = zip(*measured, strict=True)
    slowdowns = [1 - run.products_per_s / statistics.fmean(plain[at : at + 2]) for at, run in enumerate(runs)]
    print(f"{workload.model}, {options.pairs} runs of {options.seconds:g} s")
    print(f"slowdown: median {statistics.median(slowdowns):+.2%}, worst {max(slowdowns):+.2%}")
    print(f"sampler: at most {max(shares):.2%} of a core and {max(memories) / 1e6:.0f} MB (PSS)")
    print(f"energy error, nightbench: worst {max(errors, key=abs):+.2%}")
    print(f"energy error, nvidia-smi -l 1: {nvidia_smi_error(workload, options.seconds):+.2%}")
    print(f"energy error, Zeus: {zeus_error(workload, options.seconds)}")


if __name__ == "__main__":
    main()
