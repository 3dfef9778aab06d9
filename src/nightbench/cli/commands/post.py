"""`nightbench post`: a finished gate's verdict, on its pull request."""

import logging
import os
from typing import Annotated

import typer

log = logging.getLogger(__name__)


def command(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The path or URL of a gate's run folder.")],
    pull: Annotated[str, typer.Option(metavar="URL", help="The pull request's web address.")],
    link: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where the comment and the status lead, such as the job."),
    ] = None,
    forge: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The forge's own address, for a GitLab under a sub-path."),
    ] = None,
) -> None:
    """Put a finished gate's verdict on its pull request, with the token in NIGHTBENCH_FORGE_TOKEN."""
    from nightbench.actions.posting import TOKEN_VARIABLE, PullRequest, finished_gate
    from nightbench.presentation.gates import headline
    from nightbench.run.folder import RunFolder

    request = PullRequest(pull, os.environ.get(TOKEN_VARIABLE, ""), forge_url=forge)
    gate = finished_gate(RunFolder(folder), link)
    request.post(gate)
    log.info("%s %s", gate.suite, headline(gate))
