"""The flags with which `import` and `replay` read past results."""

import logging
import re
import zoneinfo
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nightbench.cli.selection import suite_file
from nightbench.errors import NightbenchError
from nightbench.readers import ReaderOptions
from nightbench.suite.loader import load_suite

if TYPE_CHECKING:
    from nightbench.importing.columns import Options
    from nightbench.importing.fitting import Fit

log = logging.getLogger(__name__)

_MOST_NOTES = 30
Texts = list[str] | None
SuiteName = Annotated[
    str | None, typer.Option(help="The suite file whose runs continue these results, or a new name.")
]
Fields = Annotated[
    Texts, typer.Option("--map", metavar="FIELD=COLUMN", help="Such as time=Date or value=Score.")
]
Constants = Annotated[
    Texts, typer.Option("--set", metavar="FIELD=VALUE", help="For all rows: target=rig, param.size=8.")
]
Params = Annotated[Texts, typer.Option("--param", metavar="KEY[=COLUMN]", help="A matrix key.")]
Labels = Annotated[Texts, typer.Option("--label", metavar="NAME[=COLUMN]", help="A label.")]
Metrics = Annotated[
    Texts,
    typer.Option("--metric", metavar="NAME[=COLUMN]", help="A metric's column, or its old name in rows."),
]
Ignored = Annotated[Texts, typer.Option(metavar="COLUMN", help="Leave this column out.")]
RunPer = Annotated[Literal["time", "day"], typer.Option(help="Which rows are one run, when no column says.")]
Unmatched = Annotated[bool, typer.Option("--unmatched", help="Also cases that the suite lacks.")]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="For 01/02/2024.")]
Timezone = Annotated[str, typer.Option(help="For times that name no zone.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")]
Separator = Annotated[str | None, typer.Option(help="One character, tab or space.")]


def options_of(
    suite: SuiteName,
    fields: Fields,
    constants: Constants,
    params: Params,
    labels: Labels,
    metrics: Metrics,
    ignore: Ignored,
    run_per: RunPer,
    unmatched: Unmatched,
    date_order: DateOrder,
    timezone: Timezone,
    decimal: Decimal,
    separator: Separator,
) -> "Options":
    from nightbench.importing.columns import Options

    return Options(
        fit=_fit(suite, unmatched),
        fields=_pairs("--map", fields),
        constants=_pairs("--set", constants),
        params=_pairs("--param", params),
        labels=_pairs("--label", labels),
        metrics=_pairs("--metric", metrics),
        ignored=tuple(ignore or ()),
        separator=_separator(separator),
        decimal=decimal,
        date_order=date_order,
        zone=_zone(timezone),
        run_per=run_per,
    )


def log_notes(notes: Sequence[str]) -> None:
    for note in notes[:_MOST_NOTES]:
        log.info("%s", note)
    if len(notes) > _MOST_NOTES:
        log.info("There are %d more notes; read fewer files at once to see them.", len(notes) - _MOST_NOTES)


def _fit(given: str | None, unmatched: bool) -> "Fit":
    from nightbench.importing.fitting import Fit

    if given is None:
        return Fit()
    if suite_file(given).is_file() or "/" in given or given.endswith((".yaml", ".yml")):
        return Fit(suite=load_suite(suite_file(given)), unmatched=unmatched)
    if not re.fullmatch(r"\w[\w.-]{0,99}", given, re.ASCII):
        raise NightbenchError(f'--suite "{given}" is no file and no name; use letters, digits, _, . and -')
    log.info('There is no suite file "%s", so names are not checked against one.', given)
    return Fit(given)


def _pairs(flag: str, entries: Texts) -> dict[str, str]:
    pairs = {}
    for entry in entries or ():
        name, equals, value = (part.strip() for part in entry.partition("="))
        if not name or (not value and (equals or flag in ("--map", "--set"))):
            raise NightbenchError(f'{flag} "{entry}" lacks a side; write {flag} NAME=VALUE')
        if name in pairs:
            raise NightbenchError(f"{flag} {name} is given twice; keep one")
        pairs[name] = value or name
    return pairs


def _separator(given: str | None) -> str | None:
    try:
        return ReaderOptions(separator=given).separator
    except ValueError:
        raise NightbenchError(f'--separator "{given}" is not one character, tab or space') from None


def _zone(name: str) -> zoneinfo.ZoneInfo:
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise NightbenchError(f'unknown time zone "{name}"; write one such as Europe/Berlin') from None
