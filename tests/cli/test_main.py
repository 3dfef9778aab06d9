"""The entry point: listing the commands, and finding the one that is asked for."""

import importlib
import subprocess
import sys

import pytest

from nightbench.cli.main import command_modules

IMPORTED = """
import runpy, sys
try:
    runpy.run_module("nightbench", run_name="__main__")
finally:
    print(*sys.modules)
"""
# What typer draws its help with.
FOR_HELP = "import sys, typer.rich_utils; print(*sys.modules)"


def modules_of(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], []])
def test_help_imports_no_command_and_no_library_but_typer(arguments):
    imported = modules_of(IMPORTED, *arguments)
    libraries = {name.partition(".")[0] for name in imported - modules_of(FOR_HELP)}

    assert libraries - sys.stdlib_module_names <= {"nightbench", "rich", "typer"}
    assert {name for name in imported if name.startswith("nightbench.")} == {
        "nightbench.errors",
        "nightbench.cli",
        "nightbench.cli.main",
        "nightbench.cli.commands",
    }


def test_help_describes_each_command_as_the_command_does(run_command):
    _, out, _ = run_command("--help")

    listed = " ".join(out.replace("│", " ").split())
    for name, module in command_modules().items():
        first = importlib.import_module(module).command.__doc__.partition("\n\n")[0]
        assert " ".join([name, *first.split()]) in listed


def test_a_command_runs_after_the_end_of_the_options_and_a_misspelt_one_is_suggested(run_command):
    assert '"$schema"' in run_command("--", "schema")[1]
    code, _, err = run_command("shema")
    assert (code, "'schema'" in err) == (2, True)
