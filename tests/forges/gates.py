"""Made-up gates."""

from nightbench.run.gates import Gate, GateSeries, Terms, Version

_EXIT_CODES = {"slower": 1, "broken": 2}


def gate(revision, verdict="same", *, suite="kernels", hour=1, series=None, **fields):
    """One that began at that hour of a day long past."""
    one = GateSeries("rig", "", "gemm", "time", {}, verdict, 0.01, -0.02, 0.04, 12, 2.0, 2.02, "s", "lower")
    terms = Terms(Version("main", revision=revision and "0" * 40), Version(revision=revision))
    run_id = f"20200101T{hour:02}0000Z-7f3a"
    return Gate(verdict, series or (one,), _EXIT_CODES.get(verdict, 0), suite, run_id, terms, 60.0, **fields)
