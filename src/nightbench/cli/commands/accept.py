"""`nightbench accept`: makes a regression's level the baseline."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli.server import Server, server_at
from nightbench.cli.summary import printable
from nightbench.cli.user import user_name

if TYPE_CHECKING:
    from nightbench.run.findings import SeriesChange
    from nightbench.stack import AirflowApi

log = logging.getLogger(__name__)

_OF_A_CHANGE = (
    *("series_id", "target", "host", "case", "metric", "unit", "better"),
    *("before", "after", "size", "size_low", "size_high"),
)


def command(
    finding: Annotated[
        int | None, typer.Argument(help="The regression's id. Without one, the open regressions are listed.")
    ] = None,
    note: Annotated[str, typer.Option(help="Why the new level is right. Required.", show_default=False)] = "",
    cases: Annotated[
        str,
        typer.Option(
            help="Only the finding's cases that match this pattern, with * and ?.", show_default=False
        ),
    ] = "",
    server: Server = None,
) -> None:
    """Accept a regression: its level is the baseline from the next run on."""
    from nightbench.errors import NightbenchError
    from nightbench.presentation.findings import measures_of, series_of

    if finding is None and (note or cases):
        raise NightbenchError("no finding was given; `nightbench accept` alone lists their ids")
    api = None if server is None else server_at(server)
    if finding is not None:
        for part in _accept_on(api, finding, note, cases) if api else _accept(finding, note, cases):
            print(printable(f"Accepted {series_of(part)}: {measures_of(part)}"))
        return
    found = _open_on(api) if api else _open()
    for number, suite, title in found:
        print(printable(f"{number}  {suite}: {title}"))
    if not found:
        log.info("No regression is open%s.", " in the DAGs that you may see" if api else "")


def _accept(finding: int, note: str, cases: str) -> list["SeriesChange"]:
    from nightbench.actions.accepting import accept
    from nightbench.cli.database import database

    with database() as connection:
        return accept(connection, finding, note, user_name(), cases)


def _accept_on(api: "AirflowApi", finding: int, note: str, cases: str) -> list["SeriesChange"]:
    from nightbench.run.executions import labels_text
    from nightbench.store.findings import change_of

    api.nightbench("GET", f"findings/{finding}")  # Its refusal names the finding.
    changed = api.nightbench("POST", f"findings/{finding}/accept", json={"note": note, "cases": cases})
    for notice in changed["notices"]:
        log.info("%s", printable(notice))
    return [
        change_of({name: row[name] for name in _OF_A_CHANGE} | {"labels": labels_text(row["labels"])})
        for row in changed["items"]
    ]


def _open() -> list[tuple[int, str, str]]:
    from nightbench.cli.database import database
    from nightbench.store.findings import open_regressions

    with database() as connection:
        return [(each.id, each.suite, each.title) for each in open_regressions(connection)]


def _open_on(api: "AirflowApi") -> list[tuple[int, str, str]]:
    found: list[tuple[int, str, str]] = []
    while True:
        asked = {"kind": "regression", "state": "open", "offset": len(found)}
        page = api.nightbench("GET", "findings", params=asked)
        found += [(each["finding_id"], each["suite"], each["title"]) for each in page["items"]]
        if not page["items"] or len(found) >= page["total"]:
            return sorted(found)
