"""How many of a run's cases are done, for a progress bar."""

from nightbench.run.progress import read_progress
from nightbench.run.record import Run


def cases_done(run: Run) -> tuple[int, int]:
    """Those that are done, and all, of each target's latest round."""
    counts = [
        read_progress(run.folder, name) or (0, sum(case.target == name for case in run.suite.cases))
        for name in run.targets()
    ]
    return sum(done for done, _ in counts), sum(total for _, total in counts)
