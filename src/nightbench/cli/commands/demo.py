import typer

from nightbench.cli.selection import suite_file
from nightbench.cli.stack_runs import run_on_stack
from nightbench.suite.cases import Selection


def command() -> None:
    """Run the demo suite over SSH on the embedded stack, and print the report's path."""
    raise typer.Exit(run_on_stack(suite_file("demo"), Selection(), {}, None))
