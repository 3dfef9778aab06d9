"""Each suite's state, for Prometheus. Every combination of labels is there, so that an alert can resolve."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import get_args

from fastapi import APIRouter
from fastapi.responses import Response

from nightbench.pages import troubles
from nightbench.pages.morning import Morning, morning_of
from nightbench.pages.requests import Visiting
from nightbench.run.findings import Kind

_FORMAT = "text/plain; version=0.0.4; charset=utf-8"
# These two are over as soon as they are raised.
_KINDS = [kind for kind in get_args(Kind) if kind not in ("recovery", "not_reproduced")]
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})

router = APIRouter()


@router.get("/metrics")
def metrics(visit: Visiting) -> Response:
    return Response("".join(_lines(morning_of(visit), visit.now)), media_type=_FORMAT)


def _lines(morning: Morning, now: datetime) -> Iterator[str]:
    live = [suite for suite in morning.suites if not suite.retired]
    wrong = {(each.name, each.kind) for each in morning.troubles}
    names = sorted(
        {*(s.name for s in live), *(dag.id for dag in morning.unrun), *(name for name, _ in wrong)}
    )
    opened = Counter((each.suite, each.kind) for each in morning.findings if each.state == "open")
    tones = {alert.tone for alert in morning.alerts}
    yield from _gauge(
        "needs_attention",
        "Whether the overview's headline has something of this severity. Both are 0 only while it is green.",
        ("severity",),
        {("critical",): "bad" in tones, ("warning",): bool(tones - {"bad"}) or not morning.knows_dags},
    )
    yield from _gauge(
        "last_run_status",
        "1 for the status of the suite's last run, counting cases that were run again since.",
        ("suite", "status"),
        {(s.name, status): s.status == status for s in live for status in ("passed", "failed", "running")},
    )
    yield from _gauge(
        "last_run_timestamp_seconds",
        "When the suite's last run started.",
        ("suite",),
        {(s.name,): s.last.started_at.timestamp() for s in live},
    )
    yield from _gauge(
        "last_run_age_seconds",
        "How long ago the suite's last run started.",
        ("suite",),
        {(s.name,): (now - s.last.started_at).total_seconds() for s in live},
    )
    yield from _gauge(
        "last_run_cases",
        "The cases of the suite's last run.",
        ("suite", "status"),
        {
            (s.name, status): morning.counts[s.last.run_id].get(status, 0)
            for s in live
            for status in ("passed", "failed", "broken", "skipped")
        },
    )
    yield from _gauge(
        "open_findings",
        "The suite's open findings, quarantined ones included.",
        ("suite", "kind"),
        {(name, kind): opened[name, kind] for name in names for kind in _KINDS},
    )
    yield from _gauge(
        "suite_trouble",
        "1 for each reason why the suite is not known to be fine, whatever its last run said.",
        ("suite", "kind"),
        {(name, kind): (name, kind) in wrong for name in names for kind in troubles.KINDS},
    )


def _gauge(
    name: str, meaning: str, labels: tuple[str, ...], samples: Mapping[tuple[str, ...], float]
) -> Iterator[str]:
    yield f"# HELP nightbench_{name} {meaning}\n# TYPE nightbench_{name} gauge\n"
    for key, value in samples.items():
        pairs = (f'{label}="{text.translate(_ESCAPES)}"' for label, text in zip(labels, key, strict=True))
        yield f"nightbench_{name}{{{','.join(pairs)}}} {round(value)}\n"
