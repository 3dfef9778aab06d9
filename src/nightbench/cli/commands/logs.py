"""`nightbench logs`: what a case printed."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import listing
from nightbench.cli.server import Server
from nightbench.presentation.wording import printable
from nightbench.suite.identity import site_name

if TYPE_CHECKING:
    from nightbench.actions.logs import CaseLogs
    from nightbench.actions.showing import Attempt


def command(
    run: listing.RunArgument,
    case: Annotated[
        str, typer.Argument(metavar="CASE", help="A case's id, or a pattern that only one case matches.")
    ],
    target: listing.OnTarget = None,
    host: listing.OnHost = None,
    attempt: Annotated[int | None, typer.Option(help="Default: the one that counts.")] = None,
    file: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this file of the case, such as case.yaml.")
    ] = None,
    most_bytes: Annotated[
        int | None, typer.Option("--bytes", help="How much of each file's end. Default: 16000.")
    ] = None,
    as_json: listing.AsJson = False,
    server: Server = None,
) -> None:
    """Print the logs of one case of a run."""
    from nightbench.actions.logs import LogChoice
    from nightbench.cli.reading import asking, reader_of_run

    asked = asking(
        LogChoice, case=case, target=target, host=host, attempt=attempt, file=file, bytes=most_bytes
    )
    with reader_of_run(server, run) as reader:
        found = reader.logs(run, asked)
    if as_json:
        listing.print_json(found)
    else:
        _print_logs(found, with_names=file is None)


def _print_logs(found: "CaseLogs", with_names: bool) -> None:
    for log in found.logs:
        if with_names:
            listing.print_lines([f"==> {log.name} <=="])
        if log.left_out_bytes:
            listing.remark(f"... {log.left_out_bytes:,} earlier bytes; --bytes {log.size_bytes} prints all")
        print(printable(log.text).removesuffix("\n"))
    if not found.logs:
        files = f" --file prints one of {', '.join(found.other_files)}." if found.other_files else ""
        listing.remark(f"It left no log.{files}")
    reason = f": {found.reason}" if found.reason else ""
    listing.remark(
        f"{found.case} on {site_name(found.target, found.host)}, attempt {_described(found)}{reason}"
    )
    if found.other_attempts:
        listing.remark(f"--attempt also takes {', '.join(map(_described, found.other_attempts))}.")


def _described(each: "Attempt") -> str:
    purpose = each.side or (each.purpose if each.purpose != "measure" else None)
    return f"{each.attempt} ({', '.join(filter(None, (purpose, each.status)))})"
