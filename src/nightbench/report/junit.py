"""`junit.xml`, for CI servers. It holds a failure or an error exactly when the run failed."""

from collections.abc import Sequence
from datetime import UTC
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nightbench.presentation.wording import line, printable, quantity
from nightbench.run.executions import Execution, Outcome, median
from nightbench.run.record import RunInfo
from nightbench.suite.identity import metric_name, site_name

_TAGS = {"failed": "failure", "broken": "error", "skipped": "skipped"}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_MOST_METRICS = 20


def junit_xml(info: RunInfo, outcome: Outcome) -> bytes:
    sites: dict[str, list[Execution]] = {}
    for each in outcome.standing():
        sites.setdefault(site_name(each.target, each.host), []).append(each)
    root = Element("testsuites", name=line(info.suite))
    for name, cases in sites.items():
        suite = _suite(root, info, f"{info.suite}.{name}", cases)
        for each in cases:
            _case(suite, each)
    if not outcome.passed() and not outcome.problems():
        suite = _suite(root, info, info.suite, ())
        case = SubElement(suite, "testcase", name="the run measured something", classname=line(info.suite))
        SubElement(case, "error", type="nothing_measured", message=outcome.headline())
    for parent in (root, *root):
        parent.attrib |= {name: str(len(parent.findall(f".//{tag}"))) for name, tag in _TOTALS.items()}
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _suite(root: Element, info: RunInfo, name: str, cases: Sequence[Execution]) -> Element:
    suite = SubElement(
        root,
        "testsuite",
        name=line(name),
        time=f"{sum(each.duration_s or 0 for each in cases):.3f}",
        timestamp=f"{info.started_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}",
    )
    SubElement(SubElement(suite, "properties"), "property", name="run_id", value=line(info.run_id))
    return suite


def _case(suite: Element, each: Execution) -> None:
    classname = line(f"{suite.get('name')}.{each.benchmark}")
    case = SubElement(suite, "testcase", name=printable(each.case), classname=classname)
    if each.duration_s is not None:
        case.set("time", f"{each.duration_s:.3f}")
    if tag := _TAGS.get(each.status):
        reason = printable(each.reason or each.status)
        if each.quarantined and tag != "skipped":
            tag, reason = "skipped", f"quarantined, and {each.status}: {reason}"
        problem = SubElement(case, tag, message=line(reason))
        problem.text = reason
        if tag != "skipped":
            problem.set("type", line(each.reason_code or each.status))
    judged = list(each.judged_series().items())
    lines = [f"{metric_name(*key)}: {quantity(median(v), v[0].unit)}" for key, v in judged[:_MOST_METRICS]]
    if lines:
        more = [f"and {len(judged) - len(lines):,} more in results.csv"] * (len(judged) > len(lines))
        SubElement(case, "system-out").text = printable("\n".join([*lines, *more]))
