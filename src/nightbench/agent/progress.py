"""How far a round has come, from its folder alone."""

import contextlib
import os
import time
from itertools import groupby
from typing import Dict, List, Optional

from . import sampling
from .plan import Json
from .state import RoundFolder, names_in, read_json
from .text import read_text

# Each is a file to read, on every look.
_MOST_TIMED = 200


def marks_file(folder: RoundFolder, number: int) -> str:
    return folder.path("work", "{}.marks".format(number))


def mark(folder: RoundFolder, number: int, what: str) -> None:
    """Notes that a "case" or a "turn", which is a warm-up or a repeat, begins now."""
    # Appended: on ext4, replacing a file forces it to disk, which a disk benchmark would feel.
    with contextlib.suppress(OSError), open(marks_file(folder, number), "ab", 0) as file:
        file.write("{} {:.3f}\n".format(what, time.time()).encode("ascii"))


def progress(folder: RoundFolder) -> Json:
    finished, done, limits = folder.is_finished(), folder.done(), folder.limits()
    unfinished = sorted(folder.claimed() - done)
    running = [folder.started(number) for number in unfinished]
    waiting = []
    readings: Dict[str, Json] = {}
    for runner in names_in(folder.path("runners")):
        telemetry = folder.path("runners", runner, "telemetry")
        live = False
        for node in names_in(telemetry):
            samples, reading = os.path.join(telemetry, node), readings.setdefault(node, {})
            if not os.path.exists(os.path.join(samples, "stopped")):
                live = True
                reading.update(sampling.latest(samples))
            # Also of a sampler that has stopped, or a fault between two polls would never be told.
            for fault in sampling.faults(samples):
                reading.setdefault("faults", []).append(fault)
        if live:
            waiting.append((read_json(folder.path("runners", runner, "status.json")) or {}).get("waiting"))
    first = folder.started(min(folder.claimed(), default=0)).get("started_at")
    return {
        "total": limits["total"],
        "done": len(done),
        "finished": finished,
        "running": [case for case, _ in groupby(each["case"] for each in running if each)],
        "waiting": "; ".join(filter(None, waiting)),
        "readings": {node: reading for node, reading in readings.items() if reading},
        "measuring_s": time.time() - first if first else 0.0,
        "timing": {
            "done": sorted(done),
            "took_s": [each for each in (_took(folder, n) for n in sorted(done)[-_MOST_TIMED:]) if each],
            "running": [each for each in (_underway(folder, n) for n in unfinished) if each],
        },
    }


def _took(folder: RoundFolder, number: int) -> Optional[List[float]]:
    """A case that ended early tells nothing of the others, and a commit is built only once."""
    outcome = read_json(folder.path("done", "{}.json".format(number))) or {}
    if outcome.get("status") != "measured":
        return None
    building_s = sum(phase["wall_s"] for phase in outcome["phases"] if phase["name"] == "build")
    return [number, round(max(0.0, outcome["duration_s"] - building_s), 3)]


def _underway(folder: RoundFolder, number: int) -> Optional[Json]:
    """None for the second side of a pair, which is claimed long before it begins."""
    ago_s: Dict[str, List[float]] = {"case": [], "turn": []}
    lines, now = (read_text(marks_file(folder, number)) or "").splitlines(), time.time()
    for line in lines:
        with contextlib.suppress(KeyError, ValueError):
            what, at = line.split()
            ago_s[what].append(round(max(0.0, now - float(at)), 3))
    if not ago_s["case"]:
        return None
    return {"number": number, "elapsed_s": ago_s["case"][-1], "turns_ago_s": ago_s["turn"]}
