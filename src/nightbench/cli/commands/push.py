"""`nightbench push`: has results that were measured elsewhere stored and judged. With --server it runs on Windows."""

import sys
from typing import Annotated

import typer
from pydantic import ValidationError

from nightbench import locations
from nightbench.cli.server import Server, server_at
from nightbench.cli.user import user_name
from nightbench.errors import NightbenchError
from nightbench.importing.upload import DEFAULT_TARGET, MAX_UPLOAD_BYTES, Receipt, Upload, check_upload_size
from nightbench.presentation.wording import counted, line
from nightbench.readers import formats

_MOST_FINDINGS = 20
# It may wait for a night of the same suite to be judged.
_PATIENCE_S = 300


def command(
    file: Annotated[str, typer.Argument(help="The benchmark's output; - for standard input.")],
    format: Annotated[str, typer.Option(help=f"One of: {', '.join(formats())}.")],
    suite: Annotated[str, typer.Option(metavar="NAME", help="The suite that gets the results.")],
    case: Annotated[
        str | None,
        typer.Option(help="Its case id. Default: the suite's one case in that format, else the format."),
    ] = None,
    target: Annotated[str, typer.Option(help="Where it ran. Each has its own series.")] = DEFAULT_TARGET,
    host: Annotated[str | None, typer.Option(help="Which of the target's hosts.")] = None,
    commit: Annotated[str | None, typer.Option(help="The commit that was measured.")] = None,
    build: Annotated[str | None, typer.Option(help="Names the run, as a CI job's number does.")] = None,
    time: Annotated[str | None, typer.Option(help="When it was measured, by default in UTC.")] = None,
    better: Annotated[
        str | None, typer.Option(help="higher or lower, for metrics with no direction.")
    ] = None,
    server: Server = None,
) -> None:
    """Store and judge one output that was measured elsewhere. Exits 1 if it fails, as on a regression."""
    named = {"case": case, "host": host, "commit": commit, "build": build, "better": better}
    upload = _upload(time, suite=suite, format=format, target=target, **named)
    content = _content(file)
    receipt = _store(upload, content) if server is None else _send(server, upload, content)
    _print(suite, receipt)
    if receipt.status != "passed":
        raise typer.Exit(1)


def _upload(time: str | None, **given: str | None) -> Upload:
    from nightbench.tabular.dates import read_dates

    (at,) = read_dates([time or ""], lambda _: f'--time "{time}"', trusted=True)
    try:
        return Upload.model_validate({**given, "time": at})
    except ValidationError as error:
        first = error.errors()[0]
        raise NightbenchError(f"--{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None


def _content(file: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if file == "-" else file, "rb") as stream:
            content = stream.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise NightbenchError(f"cannot read {file}: {error.strerror}") from None
    check_upload_size(len(content))
    return content


def _send(server: str, upload: Upload, content: bytes) -> Receipt:
    said = upload.model_dump(mode="json", exclude_none=True)
    answer = server_at(server).nightbench("POST", "pushes", params=said, content=content, timeout=_PATIENCE_S)
    return Receipt.model_validate(answer)


def _store(upload: Upload, content: bytes) -> Receipt:
    from nightbench.actions.pushing import push
    from nightbench.cli.database import database

    with database() as connection:
        return push(connection, upload, content, user_name(), locations.runs_url())


def _print(suite: str, receipt: Receipt) -> None:
    states = ", ".join(f"{count:,} {state}" for state, count in receipt.states.items())
    hidden = len(receipt.findings) - _MOST_FINDINGS
    lines = [
        f"{receipt.case}: {receipt.reason or counted(receipt.results, 'result')}",
        *receipt.findings[:_MOST_FINDINGS],
        *[f"... and {hidden} more findings"] * (hidden > 0),
        *receipt.remarks,
        f"{suite} {'passed' if receipt.status == 'passed' else 'FAILED'}; series: {states or 'none judged'}",
        f"{'Stored' if receipt.stored else 'Already stored'} as run {receipt.run_id}",
    ]
    print("\n".join(line(each, 2000) for each in lines))
