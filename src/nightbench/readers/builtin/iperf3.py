"""iperf3's totals over TCP or UDP, as text, `--json` or `--json-stream`."""

import re

from nightbench.readers.documents import Record, objects, record
from nightbench.readers.logs import NUMBER, first_line_with, reported_error, sections
from nightbench.readers.reading import Collector, Metric, Values
from nightbench.tabular.numbers import number
from nightbench.tabular.units import convert

_RECEIVED = Metric("throughput", "bit/s", "higher", True)
_SENT = Metric("sent_throughput", "bit/s", "higher")
_RETRANSMITS = Metric("retransmits", None, "lower")
_JITTER = Metric("jitter", "ms", "lower")
_LOSS = Metric("loss", "%", "lower")

_LINE = re.compile(
    r"\n *+\[ *+(SUM|\d++)\](?:\[([TR]X-[CS])\])? ++[\d.]++- *+[\d.]++ ++sec ++[\d.]++ ++\w++ ++"
    rf"({NUMBER}) ++([KMGT]?)(bits|Bytes)/sec([^\n]{{0,200}}+)"
)
_DATAGRAMS = re.compile(rf" *+({NUMBER}) ms ++\S++ ++\(({NUMBER})%\)")


def read(text: str, found: Collector) -> None:
    for report in [*objects(text, "start"), *objects(text, "event")]:
        event = report.get("event")
        if error := report.get("data") if event == "error" else report.get("error"):
            raise reported_error("iperf3", str(error))
        end = record(report.get("data") if event == "end" else report.get("end"))
        _add(_from_json(end, ""), False, found)
        _add(_from_json(end, "_bidir_reverse"), True, found)
    if error := first_line_with(text, r"iperf3: (?:error|interrupt)"):
        raise reported_error("iperf3", error)
    if not found:
        for _, body in sections(r"\[ ID\](?:\[Role\])? Interval", text):
            _read_table(body, found)


def _add(values: Values, reverse: bool, found: Collector) -> None:
    sent, loss = values.get(_SENT), values.get(_LOSS)
    # For UDP, older versions give only the rate sent and the share lost.
    if values.get(_RECEIVED) is None and sent is not None and loss is not None:
        values[_RECEIVED] = sent * (1 - loss / 100)
    known: Values = {metric: value for metric, value in values.items() if value is not None}
    found.add_block(known, {"direction": "reverse"} if reverse else {})


def _from_json(end: Record, suffix: str) -> Values:
    sent, received, datagrams = (
        record(end.get(f"{key}{suffix}")) for key in ("sum_sent", "sum_received", "sum")
    )
    return {
        _RECEIVED: number(received.get("bits_per_second")),
        _SENT: number((sent or datagrams).get("bits_per_second")),
        _RETRANSMITS: number(sent.get("retransmits")),
        _JITTER: number(datagrams.get("jitter_ms")),
        _LOSS: number(datagrams.get("lost_percent")),
    }


def _read_table(table: str, found: Collector) -> None:
    is_old_udp = "Lost/Total" in table[:200] and "] Sent " in table
    if not is_old_udp and "sender" not in table and "receiver" not in table:
        return  # A table of intervals.
    # A SUM line comes after its streams' lines, and replaces them.
    directions: dict[bool, Values] = {}
    for _, role, rate, prefix, kind, rest in _LINE.findall(table):
        side = "sender" if is_old_udp else "".join(rest.split()[-1:])
        if side not in ("sender", "receiver"):
            continue
        values = directions.setdefault(role in ("RX-C", "TX-S"), {})
        unit = f"{prefix}bit/s" if kind == "bits" else f"{prefix}{'i' if prefix else ''}B/s"
        rate_in_unit = convert(float(rate), unit, "bit/s" if kind == "bits" else "B/s")
        values[_SENT if side == "sender" else _RECEIVED] = rate_in_unit and rate_in_unit * (
            1 if kind == "bits" else 8
        )
        if datagrams := _DATAGRAMS.match(rest):
            values[_JITTER], values[_LOSS] = float(datagrams[1]), float(datagrams[2])
        elif side == "sender":
            values[_RETRANSMITS] = number(rest.split()[0])
    for reverse, values in directions.items():
        _add(values, reverse, found)
