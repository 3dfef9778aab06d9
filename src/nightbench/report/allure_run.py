"""Allure's files about the run as a whole: environment, executor, categories, metrics and history."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nightbench.presentation.categories import CATEGORIES
from nightbench.presentation.wording import line, naturally
from nightbench.report.allure_cases import Json, attachment_entry
from nightbench.report.attachments import Attachment
from nightbench.report.history import LISTED_SERIES
from nightbench.report.identity import case_key, digest, history_key
from nightbench.report.overview import Overview
from nightbench.report.series import ShownSeries
from nightbench.run.executions import Outcome
from nightbench.suite.identity import site_name

CONFIG_FILE = "allurerc.json"
_HISTORY_FILE = "history.jsonl"
_MOST_KINDS = 6
_PAST_REASONS = 4000
_CHARTS = {
    "currentStatus": "This build",
    "statusDynamics": "Statuses by build",
    "durations": "Durations of cases",
    "durationDynamics": "Duration by build",
}


def run_files(
    outcome: Outcome, overview: Overview, charts: Sequence[Attachment]
) -> Iterator[tuple[str, bytes]]:
    info, build = overview.info, overview.history.build
    entries = [attachment_entry(f"run-{place}", chart) for place, chart in enumerate(charts)]
    yield from ((entry["source"], chart.content) for entry, chart in zip(entries, charts, strict=True))
    listed = _listed(overview.history.series)
    start = round(info.started_at.timestamp() * 1000)
    rules = [{"name": name, "traceRegex": f"^Category: {name}; .*"} for name in CATEGORIES]
    documents = {
        "run-globals.json": {"attachments": entries, "errors": []},
        "run-perf.json": [
            {
                "id": key,
                "key": key,
                "value": one.point.value / 10.0 ** _power(one),
                "start": start,
                "stop": start,
            }
            for key, one in listed.items()
            if one.point
        ],
        "executor.json": {
            "name": "Airflow" if info.dag_id else "nightbench",
            "type": "airflow" if info.dag_id else "nightbench",
            "buildOrder": build.number,
            "buildName": line(build.name),
            "buildUrl": overview.url,
            "reportName": overview.title,
        },
        # Allure 2 and TestOps read this file; Allure 3 takes the same rules from its settings.
        "categories.json": rules,
        CONFIG_FILE: _config(overview, listed, rules),
    }
    yield from ((name, json.dumps(document).encode()) for name, document in documents.items())
    pairs = _environment(outcome, overview).items()
    yield "environment.properties", "".join(f"{_escaped(k, ' ')}={_escaped(v)}\n" for k, v in pairs).encode()
    yield _HISTORY_FILE, "".join(json.dumps(past) + "\n" for past in _history(overview, listed)).encode()


def _title(one: ShownSeries) -> str:
    return line(
        f"{one.execution.case} {one.name} on {site_name(one.execution.target, one.execution.host)}", 150
    )


def _power(one: ShownSeries) -> int:
    """The Metrics page writes three decimals in a narrow column, so 2.9e12 is given as 2.9, in `e12 B/s`."""
    size = max((abs(point.value) for point in one.points), default=0)
    return 0 if size < 1e-300 or 0.01 <= size < 1e5 else math.floor(math.log10(size) / 3) * 3


def _listed(series: Sequence[ShownSeries]) -> dict[str, ShownSeries]:
    """Allure sorts its Metrics page by key, so the keys count up in the order of the titles."""
    measured = [one for one in series[:LISTED_SERIES] if one.point]
    measured.sort(key=lambda one: naturally(_title(one)))
    return {f"metric-{place:04}": one for place, one in enumerate(measured)}


def _config(overview: Overview, listed: Mapping[str, ShownSeries], rules: Sequence[Json]) -> Json:
    metrics = {
        key: {
            "title": _title(one),
            "unit": (f"e{_power(one)} " * bool(_power(one)) + line(one.series.unit or "", 24)).strip(),
            "better": one.series.better or "neutral",
            "group": digest(one.execution.benchmark),
        }
        for key, one in listed.items()
    }
    benchmarks = sorted({one.execution.benchmark for one in listed.values()})
    groups = {digest(name): {"title": line(name)} for name in benchmarks}
    options = {
        "singleFile": True,
        "reportLanguage": "en",
        "charts": [{"type": kind, "title": name} for kind, name in _CHARTS.items()],
    }
    return {
        "name": overview.title,
        # With a file but no history, Allure would call every case new.
        **({} if overview.history.absent else {"historyPath": _HISTORY_FILE}),
        "appendHistory": False,
        "hideLabels": ["parentSuite", "thread"],
        "categories": {"rules": rules},
        "performance": {"metrics": metrics, "groups": groups},
        "plugins": {"awesome": {"options": options}, "agent": {"enabled": False}},
    }


def _history(overview: Overview, listed: Mapping[str, ShownSeries]) -> list[Json]:
    suite, is_small = overview.info.suite, len(overview.history.cases) <= _PAST_REASONS
    builds: dict[str, Json] = {
        build.run_id: {
            "uuid": digest(build.run_id),
            "name": line(f"Build {build.name}"),
            "timestamp": round(build.started_at.timestamp() * 1000),
            "knownTestCaseIds": [],
            "testResults": {},
            "metrics": {},
            "url": "",
        }
        for build in overview.history.recent
    }
    for past in overview.history.cases:
        build, place = builds[past.run_id], past.place
        start = round(past.started_at.timestamp() * 1000) if past.started_at else build["timestamp"]
        took = round((past.duration_s or 0) * 1000)
        build["testResults"][history_key(suite, place)] = {
            "id": case_key(past.run_id, place)[:12],
            "status": past.status,
            "start": start,
            "stop": start + took,
            "duration": took,
            **({"error": {"message": line(past.reason)}} if past.reason and is_small else {}),
        }
    for key, one in listed.items():
        for point in one.points:
            if point.run_id in builds:
                builds[point.run_id]["metrics"][key] = point.value / 10.0 ** _power(one)
    return list(builds.values())


def _environment(outcome: Outcome, overview: Overview) -> dict[str, str]:
    """Machines that are alike are described once."""
    kinds: dict[tuple[tuple[str, str], ...], dict[str, None]] = {}
    for machine in outcome.hardware.values():
        names = kinds.setdefault(tuple(_facts(machine.facts).items()), {})
        names[site_name(machine.target, machine.host or machine.node or "")] = None
    pairs = {}
    for place, (facts, names) in enumerate(list(kinds.items())[:_MOST_KINDS], 1):
        suffix = f" {place}" if len(kinds) > 1 else ""
        pairs[f"Machines{suffix}"] = ", ".join(names)
        pairs |= {f"{name}{suffix and f' ({place})'}": value for name, value in facts}
    if len(kinds) > _MOST_KINDS:
        pairs["Other machines"] = f"{len(kinds) - _MOST_KINDS} more kinds are in hardware.json"
    return pairs | {"Suite": overview.info.suite, "Run": overview.info.run_id}


def _facts(facts: Mapping[str, Any]) -> dict[str, str]:
    cpu, gpus = facts.get("cpu") or {}, facts.get("gpus")

    def of_gpus(name: str) -> str:
        return ", ".join(dict.fromkeys(str(gpu[name]) for gpu in gpus or () if gpu.get(name)))

    described = {
        "GPUs": "unknown" if gpus is None else len(gpus) or "none",
        "GPU model": of_gpus("model"),
        "GPU driver": of_gpus("driver"),
        "CPU": cpu.get("model"),
        "CPU threads": cpu.get("threads"),
        "Memory": facts.get("memory_bytes") and f"{facts['memory_bytes'] / 2**30:.1f} GiB",
        "OS": facts.get("os"),
        "Kernel": facts.get("kernel"),
        "GPU vendor": of_gpus("vendor"),
        "GPU runtime": of_gpus("runtime"),
        **{f"Version of {name}": value for name, value in (facts.get("versions") or {}).items()},
    }
    return {name: str(value) for name, value in described.items() if value}


def _escaped(text: str, also: str = "") -> str:
    return re.sub(rf"[\\=:#!{also}]", r"\\\g<0>", line(text))
