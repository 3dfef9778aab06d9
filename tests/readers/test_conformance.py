"""Real outputs from other projects, with model-labelled values. They are not part of this repository."""

from functools import cache
from pathlib import Path

import pytest

from nightbench.errors import ReadError
from nightbench.readers import ReaderOptions, formats, read
from nightbench.tabular.units import convert

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs real outputs in ../shared/samples")

# For each file: "metric, some labels and the unit" and the value, as printed to its last digit.
EXPECTED = {
    "fio/superbench.json": "read_bandwidth KiB/s 340570; read_iops 85138.89; write_bandwidth KiB/s 340283; "
    "write_iops 85066.13",
    "fio/v3.33_normal.txt": "read_iops 2206; read_bandwidth MiB/s 138",
    "fio/v3.33_note_before_json.txt": "read_iops 17858.283433",
    "google-benchmark/2019.json": "real_time name=fib_10 ns 214.9898; real_time name=fib_20 ns 27455.6004",
    "google-benchmark/old_doc.csv": "real_time name=BM_SetInsert/1024/1 17890.7",
    "google-benchmark/v1.9.5_aggregates.json": "real_time_mean name=BM_copy/4096 us 0.278292; "
    "real_time_mean name=BM_copy/1048576 us 215.236552",
    "google-benchmark/v1.9.5_preamble.csv": "real_time_mean name=BM_copy/4096 us 0.249259; "
    "real_time_mean name=BM_copy/1048576 us 157.849",
    "gpu-burn/8xA100.log": "gflops 16942,17093,16957,16926,16890,16950,17010,16926; "
    "temperature 62,59,58,60,60,59,58,61; errors 0,0,0,0,0,0,0,0",
    "hpcg/nvidia_gpu_1.txt": "gflops 202.6; gflops_per_gpu 25.3",
    "hpcg/ref3.1.txt": "gflops 1.94783; time s 0.0686362",
    "hpl/hpl2.3_progress.log": "gflops n=384000 nb=384 p=1 q=2 8126.1; time s 4645.37",
    "hpl/intel_mkl.txt": "gflops n=82081 nb=256 p=1 q=1 668.032; time s 551.89",
    "hyperfine/sweep.csv": "mean s 0.0138797,0.0548072",
    "hyperfine/sweep.json": "mean s 0.0138797,0.0548072",
    "ior/daos_doc.txt": "write_bandwidth MiB/s 101.04; read_bandwidth MiB/s 30911.67",
    "ior/v4.0.0rc1.txt": "write_bandwidth MiB/s 443.65; read_bandwidth MiB/s 3584.88",
    "iperf3/loopback.json": "throughput bit/s 16550078130.95",
    "llama-bench/b1275.csv": "prompt_throughput test=pp512 2413.341687; generation_throughput 132.052051",
    "llama-bench/b1275.json": "prompt_throughput test=pp512 2410.974041; generation_throughput 130.965708",
    "llama-bench/b1275.md": "prompt_throughput test=pp512 2368.80; prompt_throughput_stddev 93.24; "
    "generation_throughput test=tg128 131.42; generation_throughput_stddev 0.59",
    "mlperf/jetson_singlestream.txt": "p90_latency scenario=SingleStream ns 4145546277; p90_ttft 1396970160",
    "mlperf/llama2_offline.txt": "samples_per_s scenario=Offline 92.1544; tokens_per_s 27803.9",
    "mlperf/server_invalid.txt": "samples_per_s scenario=Server 0.98",
    "nccl-tests/new_allreduce_16rank.log": "avg_busbw 150.209; busbw size=1073741824 182.80,181.39",
    "nccl-tests/new_allreduce_wrong_na.log": "avg_busbw 0.565546; busbw size=1073741824 0.61,0.61",
    "nccl-tests/old_allreduce_na.log": "avg_busbw 68.4048; busbw size=8589934592 235.26,235.03",
    "nccl-tests/old_alltoall_na.log": "avg_busbw 58.6481; busbw size=8589934592 224.31,226.16",
    "nccl-tests/old_mpirun_tagged_info.log": "avg_busbw 11.2432; busbw size=4294967296 43.81,43.72",
    "nccl-tests/v2.17.6_snippet.log": "avg_busbw 87.0675; busbw size=8589934592 333.51,333.47",
    "nvbandwidth/readme_d2d_8gpu.txt": "device_to_device_memcpy_write_ce row=0 column=1 GB/s 276.07",
    "nvbandwidth/v0.6_gh200.log": "host_to_device_memcpy_ce row=0 column=0 GB/s 369.36; "
    "host_to_device_memcpy_ce_sum 1985.60; host_to_device_memcpy_sm 372.33; host_device_latency_sm ns 772.58",
    "osu/v5.6.2_latency.txt": "latency size=0 us 1.50; latency size=4194304 642.53",
    "osu/v5.7.1_barrier.txt": "latency us 41.14",
    "osu/v5.7.1_bw.txt": "bandwidth size=4 MB/s 0.60; bandwidth size=8 1.19",
    "osu/v5.7.1_iallreduce.txt": "overall size=4 us 70.27; overlap size=4 % 68.15",
    "osu/v7.4_allgather.txt": "latency size=1 us 2.81; latency size=1048576 104.30",
    "osu/v7.4_multi_lat.txt": "latency size=1 us 1.88; latency size=32 2.01",
    "stream/hpcc_embedded.txt": "triad GB/s 5.9062; star_triad GB/s 5.92076; single_triad GB/s 12.2433; "
    "hpl_tflops 0.0331844",
    "stream/neoverse.log": "copy MB/s 108180.5; scale 108572.8; add 104571.7; triad 105256.0",
    "stream/vm.txt": "copy MB/s 18514.5; scale 18333.8; add 23043.7; triad 23314.0",
    "stress-ng/brief_stderr.txt": "bogo_ops_per_s stressor=cpu 324.79; bogo_ops_per_s stressor=matrix 572.19",
    "sysbench/cpu.txt": "events_per_s 3035.18; p95_latency ms 0.30",
    "sysbench/cpu_interval.txt": "events_per_s 3378.81",
    "sysbench/memory.txt": "bandwidth MiB/s 24276.31",
    "trtllm-bench/v0.17_engine.log": "output_throughput 3914.4509; request_throughput 30.5816; "
    "completed 30000",
    "vllm/2024_result_detailed.json": "completed request_rate=16 1000; output_throughput 1198.8884; "
    "mean_ttft_ms 1486.3937",
    "vllm/2024_sweep_stdout.txt": "completed row=1 1; output_throughput row=1 18.75; "
    "mean_ttft_ms row=1 314.58; output_throughput row=23 4.08",
    "vllm/failed_requests_stdout.txt": "completed 998; failed 2; output_throughput 485.78; "
    "peak_output_throughput 2100.00; mean_ttft_ms 271196.67",
    "vllm/specdecode_stdout.txt": "completed 32; failed 0; output_throughput 526.57; "
    "total_token_throughput 4640.43; mean_ttft_ms 13395.44; acceptance_rate % 21.33",
}
FAILED = {
    "google-benchmark/v1.9.5_aggregates.json": "no device",
    "google-benchmark/v1.9.5_preamble.csv": "no device",
    "mlperf/server_invalid.txt": "INVALID",
    "vllm/failed_requests_stdout.txt": "2 of 1000",
}
NO_RESULT = {
    "fio/verify_error.txt": "verify failed",
    "hpl/no_result.txt": "no hpl results",
    "iperf3/refused.json": "Connection refused",
    "nccl-tests/mpirun_failed_no_table.log": "not enough slots",
}
# Rows of one size share a series; NCCL has one for each placement.
SERIES = {
    ("nccl-tests/new_allreduce_16rank.log", "busbw"): 2 * 6,
    ("nccl-tests/new_allreduce_wrong_na.log", "busbw"): 2 * 11,
    ("nccl-tests/old_allreduce_na.log", "busbw"): 2 * 33,
    ("nccl-tests/old_alltoall_na.log", "busbw"): 2 * 30,
    ("nccl-tests/old_mpirun_tagged_info.log", "busbw"): 2 * 30,
    ("nccl-tests/v2.17.6_snippet.log", "busbw"): 2 * 2,
    ("nvbandwidth/readme_d2d_8gpu.txt", "device_to_device_memcpy_write_ce"): 8 * 7,
    ("google-benchmark/old_doc.csv", "real_time"): 3,
    ("google-benchmark/v1.9.5_aggregates.json", "real_time"): 2,
    ("vllm/2024_sweep_stdout.txt", "output_throughput"): 23,
}


@cache
def reading(name):
    return read((SAMPLES / name).read_bytes(), ReaderOptions(format=name.partition("/")[0]))


@pytest.mark.parametrize("name", EXPECTED)
def test_values_and_verdict(name):
    for expectation in EXPECTED[name].split("; "):
        metric, *words, printed = expectation.split()
        labels = dict(word.split("=") for word in words if "=" in word)
        unit = next((word for word in words if "=" not in word), None)
        rows = [
            m for m in reading(name).measurements if m.metric == metric and labels.items() <= m.labels.items()
        ]
        found = [convert(m.value, m.unit, unit) if unit else m.value for m in rows]
        digits = len(printed.split(",")[0].partition(".")[2])
        assert [f"{value:.{digits}f}" for value in found] == printed.split(","), expectation
    assert FAILED[name] in reading(name).failure if name in FAILED else reading(name).failure is None


@pytest.mark.parametrize(("name", "metric"), SERIES)
def test_no_row_is_lost_or_invented(name, metric):
    assert sum(row.metric == metric for row in reading(name).measurements) == SERIES[name, metric]


@pytest.mark.parametrize("name", NO_RESULT)
def test_an_output_without_a_result_is_an_error(name):
    with pytest.raises(ReadError, match=NO_RESULT[name]):
        reading(name)


def test_every_listed_benchmark_output_is_checked():
    listed = [line.partition("\t")[0] for line in (SAMPLES / "INDEX.tsv").read_text().splitlines()]
    known = set(formats())
    assert {name for name in listed if name.partition("/")[0] in known} == {*EXPECTED, *NO_RESULT}
