import gzip

import numpy as np
import pytest

from nightbench.agent.sampling.stream import HEADER, Writer
from nightbench.errors import ReadError
from nightbench.telemetry.fixed_point import csv_rows
from nightbench.telemetry.reading import read_samples, read_stream
from nightbench.telemetry.samples import Samples
from nightbench.telemetry.summary import summarise

START = 1_772_416_800.0


@pytest.fixture
def stream(tmp_path):
    writer = Writer(str(tmp_path))
    for second in range(200):
        writer.add("GPU-a", 3, {"time": START + second, "power_w": 100.25, "energy_j": 9e9 + 0.125 + second})
        writer.add("host", "", {"time": START + second, "own_cpu_cores": 1.5})
        writer.flush()
    writer.close()
    (path,) = tmp_path.iterdir()
    return path


def test_a_stream_is_read_under_the_node_and_clock_it_is_given(stream):
    gpu, host = read_stream(stream.parent, "=gpu,01", clock_offset_s=2.5).tracks
    assert (gpu.node, gpu.device, gpu.index, host.index) == ("_gpu_01", "GPU-a", 3, None)
    assert (gpu.time[0], gpu.column("energy_j")[1], host.column("own_cpu_cores")[0]) == (
        START - 2.5,
        9e9 + 1.125,
        1.5,
    )


def test_samples_come_back_from_their_bytes_unchanged(stream):
    samples = Samples.concat([read_stream(stream.parent, node) for node in ("a", "b")])
    again = read_samples(samples.to_bytes())
    assert len(again.tracks) == 4
    for before, after in zip(samples.tracks, again.tracks, strict=True):
        assert (before.node, before.device, before.index) == (after.node, after.device, after.index)
        np.testing.assert_array_equal(before.counters, after.counters)
        np.testing.assert_array_equal(before.gauges, after.gauges)


def test_a_stream_cut_anywhere_keeps_its_whole_rows(stream):
    data, counts = stream.read_bytes(), []
    for length in range(0, len(data), 97):
        stream.write_bytes(data[:length])
        tracks = read_stream(stream.parent, "n").tracks
        assert all((track.column("power_w") == 100.25).all() for track in tracks if track.is_gpu)
        counts.append(sum(len(track.time) for track in tracks))
    assert counts == sorted(counts)
    assert counts[-1] > 380


def test_damage_in_the_middle_keeps_what_came_before(stream):
    data = stream.read_bytes()
    stream.write_bytes(data[: len(data) // 2] + b"\xff" * 50 + data[len(data) // 2 :])
    assert len(read_stream(stream.parent, "n").tracks[0].time) > 80


def test_bad_lines_and_cells_cost_only_themselves():
    tail = "," * (HEADER.count(",") - 9)
    lines = [
        f"n,G,0,{time},1,,,,,{power}{tail}"
        for time, power in ((3, "inf"), (1, 5), ("x", 6), (2, "?"), (4, 7))
    ]
    samples = read_samples((HEADER + "\n".join(["n,G,0", "\xe9", *lines])).encode())
    np.testing.assert_array_equal(samples.tracks[0].column("power_w"), [5, np.nan, np.nan, 7])
    assert samples.notes == ("3 damaged lines were left out",)


def test_nothing_to_read_is_an_empty_summary(tmp_path):
    (tmp_path / "samples-1.csv.gz").write_bytes(gzip.compress(b"a,b,c,d\n1,2,3,4\n"))
    for folder in (tmp_path, tmp_path / "missing"):
        summary = summarise(read_samples(read_stream(folder, "n").to_bytes()), [(0, 1)])
        assert (summary.gpus, summary.hosts, summary.energy_j) == ((), (), None)


def test_a_file_that_is_only_a_gzip_signature_is_refused():
    with pytest.raises(ReadError, match="damaged"):
        read_samples(b"\x1f\x8b garbage")


def test_the_fast_writer_prints_what_python_would():
    random, decimals = np.random.default_rng(7), np.array([0, 1, 2, 3, 3])
    table = (
        random.integers(-(10**6), 10**6, (200, 5)) // 10 ** random.integers(0, 7, (200, 5)) / 10.0**decimals
    )
    table[random.random(table.shape) < 0.2] = table[:, 4] = np.nan
    cells = (
        [
            "" if np.isnan(value) else f"{value:.{places}f}"
            for value, places in zip(row, decimals, strict=True)
        ]
        for row in table
    )
    assert csv_rows(b"key", table, decimals).decode() == "".join(f"key,{','.join(row)}\n" for row in cells)
