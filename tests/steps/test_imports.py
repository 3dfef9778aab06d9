"""Each task of a DAG is a fresh process, so a library that a step imports without need costs every night."""

import subprocess
import sys

import pytest

SLOW = {"numpy", "pandas", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    ("modules", "needed"),
    [
        ("steps.prepare steps.detect steps.submit steps.watch cli.commands.try_ cli.stack_runs", set()),
        # pandas and matplotlib come when there are tables to write and charts to draw.
        ("steps.aggregate steps.load steps.judging.judge report.build", {"numpy"}),
    ],
)
def test_a_step_imports_no_slow_library_before_it_needs_it(modules, needed):
    imports = ", ".join(f"nightbench.{name}" for name in modules.split())

    said = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {imports}; print(*sys.modules)"], text=True
    )

    assert SLOW & set(said.split()) == needed
