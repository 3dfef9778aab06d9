"""Made-up readings stand for GPUs."""

from dataclasses import replace

from nightbench.telemetry.records import EccErrors, GpuSummary, HostSummary, Summary
from nightbench.verdict.causes import Circumstances, differences, no_evidence
from tests.rigs.nights import steady


def ran(*, throttled_s=0.0, clock=1980, foreign=0.1, ecc=0, driver="550", limit=700.0, torch="2.5", **fields):
    gpu = GpuSummary(
        id="GPU-1",
        throttled_s_by_reason={"power_cap": throttled_s},
        clock_mhz=steady(clock),
        ecc_uncorrected=EccErrors(0, ecc, ecc),
    )
    host = HostSummary(foreign_cpu_cores=steady(foreign))
    facts = {
        "cpu": {"threads": 64},
        "gpus": [
            {"uuid": "GPU-1", "driver": driver, "power_limit_w": limit},
            {"uuid": "unused", "power_limit_w": 1},
        ],
        "versions": {"torch": torch},
    }
    fields.setdefault("configuration", {"system": {"libc6": "2.36"}})
    usual = {"node": "n1", "revision": "a" * 40, "inputs": {"command": "run", "variables": {"size": "1"}}}
    telemetry = Summary(duration_s=10, throttled_s=throttled_s, gpus=(gpu,), hosts=(host,))
    return Circumstances(**{"telemetry": telemetry, "facts": facts, **usual, **fields})


def test_everything_that_differs_is_listed_most_telling_first():
    now = ran(
        throttled_s=6,
        clock=1400,
        foreign=8,
        ecc=2,
        driver="560",
        limit=400.0,
        torch="2.6",
        node="n2",
        revision="b" * 40,
        neighbours=["7 of ci"],
        inputs={"command": "run", "files": "f00", "variables": {"size": "2"}},
    )
    assert [(cause.text, cause.disturbs) for cause in differences(now, [ran()] * 5)] == [
        ("A GPU was throttled for 60% of the time (power cap), against 0% in the baseline", True),
        ("The GPU clock averaged 1400 MHz, against 1980 in the baseline", False),
        ("The GPU power limit in W is 400, against 700 in the baseline", False),
        ("The GPU driver is 560, against 550 in the baseline", False),
        ("The version of torch is 2.6, against 2.5 in the baseline", False),
        ("It ran on another node: n2, against n1 in the baseline", False),
        ("Foreign load: other processes used 8.0 CPU cores, against 0.1 in the baseline", True),
        ("Other Slurm jobs shared its node: 7 of ci, against 0 in the baseline", False),
        ("New uncorrected ECC errors: 2, against 0 in the baseline", True),
        ("The benchmark's files changed", False),
        ('The variable size is "2", against "1" in the baseline', False),
        ("The source changed: commits aaaaaaaaaa..bbbbbbbbbb", False),
    ]


def test_foreign_load_says_how_much_of_it_was_the_stacks():
    host = HostSummary(foreign_cpu_cores=steady(1.5), stack_cpu_cores=steady(1.2))
    [cause] = differences(ran(telemetry=replace(ran().telemetry, hosts=(host,))), [ran()] * 5)
    assert cause.text.endswith("baseline; nightbench's own Airflow and Postgres used 1.2 of them")


def test_what_is_usual_is_no_evidence():
    baseline = [ran(throttled_s=9, foreign=cores, node=f"n{cores}") for cores in (2, 6, 3, 5, 4)]
    now = ran(throttled_s=9.2, foreign=7, clock=1960, node="n5")
    assert differences(now, baseline) == []
    assert no_evidence(now, baseline).text.endswith(
        "the baseline in telemetry, hardware and versions, packages and settings, command"
    )


def test_a_failed_probe_is_no_change_and_is_not_called_the_same():
    assert differences(ran(facts={"gpus": None}, telemetry=None), [ran()]) == []
    assert no_evidence(ran(telemetry=None), [ran()]).text.endswith("; no record to compare of telemetry")


def test_a_little_load_on_a_large_machine_is_named_but_disturbs_nothing():
    [cause] = differences(ran(foreign=1.5), [ran()])
    assert (cause.topic, cause.disturbs) == ("load", False)
