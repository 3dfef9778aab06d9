from xml.etree import ElementTree

from nightbench.report.attachments import attach
from nightbench.report.telemetry_chart import draw_telemetry
from nightbench.run.folder import RunFolder
from nightbench.telemetry.summary import summarise
from tests.report.runs import gpu_samples, measured, run_at, unmeasured, with_files

SVG = "{http://www.w3.org/2000/svg}"


class CountingFolder(RunFolder):
    bytes_read = 0

    def read(self, name, start=None, end=None):
        content = super().read(name, start, end)
        self.bytes_read += len(content)
        return content


def test_only_the_ends_of_a_long_log_are_read(tmp_path):
    log = b"\x1b[31mfirst\x1b[0m\n" + b"\xff\x00" * 5_000_000 + b"last\n"
    each = with_files(run_at(tmp_path), unmeasured("loud"), {"repeat-1.stdout.log": log})
    folder = CountingFolder(tmp_path)

    [(_, attached)] = attach(folder, [each], [], 10_000_000)

    text = attached.attachments[0].content.decode()
    assert (text[:8], text[-6:]) == ("first\n??", "?last\n")
    assert f"{len(log) - folder.bytes_read:,} bytes are left out" in text
    assert folder.bytes_read <= 64_000


def test_failing_cases_share_the_budget_before_the_others(tmp_path):
    run, files = run_at(tmp_path), {"repeat-1.stderr.log": b"x" * 100_000}
    failing = [with_files(run, unmeasured(f"bad{n}"), files) for n in range(10)]
    passing = [with_files(run, measured(f"good{n}", 1), files) for n in range(30)]

    found = [attached for _, attached in attach(run.folder, failing, passing, 200_000)]

    assert len(found) == 40
    assert 180_000 < sum(attached.cost_bytes for attached in found) <= 200_000
    assert min(attached.cost_bytes for attached in found[:10]) > 2 * found[10].cost_bytes > 0
    assert (found[-1].attachments, found[-1].complete) == ((), False)


def test_pruned_and_damaged_files_cost_only_themselves(tmp_path):
    run = run_at(tmp_path)
    files = {"setup.log": b"gone", "service.log": b"kept", "telemetry.csv.gz": b"\x1f\x8bnonsense"}
    each = with_files(run, measured("gemm", 2.5, metric="=cmd()"), files)
    run.folder.remove(f"{each.folder}/setup.log")

    [(_, attached)] = attach(run.folder, [], [each], 100_000)

    assert {one.name: one.content for one in attached.attachments} == {
        "results.csv": b"repeat,metric,labels,value,unit\n1,'=cmd(),,2.5,TFLOP/s\n",
        "service.log": b"kept",
    }


def test_the_telemetry_chart_shades_throttling_and_keeps_a_spike_of_one_sample():
    samples = gpu_samples(seconds=20_000)
    chart = draw_telemetry(measured("gemm", 1, telemetry=summarise(samples, None)), samples)

    root = ElementTree.fromstring(chart)
    panels = {panel.find(f"{SVG}text").text: panel for panel in root.findall(f"{SVG}g")}
    assert {"GPU 0", "GPU 1 (throttled)"} < {text.text for text in root.findall(f"{SVG}text")}
    assert {"GPU clock, MHz", "CPU, cores", "Memory, MiB"} < set(panels)
    shade, _grid, first_gpu, _second_gpu = panels["GPU power, W"].findall(f"{SVG}path")
    assert shade.get("d") == "M120 0H180V80H120z"
    # 700 W, on an axis that is 80 pixels high and ends at 800 W.
    assert "V10" in first_gpu.get("d")
    assert len(chart) < 6000


def test_the_telemetry_chart_of_many_gpus_says_how_many_it_left_out():
    assert "4 more devices are not drawn" in draw_telemetry(measured("gemm", 1), gpu_samples(gpus=20))
