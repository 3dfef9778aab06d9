"""Plans the injections from a seed, and carries them out."""

import contextlib
import dataclasses
import random
import secrets
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

from tests.faults.faults import FAULTS, Fault
from tests.faults.night import Night
from tests.faults.promises import broken_promises, reason_codes, secret_in_process_list


@dataclasses.dataclass
class Injection:
    fault: Fault
    backend: str
    moment: str
    way: str
    night: Night | None = None
    landed: bool = False
    """The fault struck at the planned moment."""
    problems: list[str] = dataclasses.field(default_factory=list)
    codes: list[str] = dataclasses.field(default_factory=list)
    struck_at: float = 0
    recovery_s: float = 0

    def __str__(self):
        return f"{self.fault.name}, on {self.backend} through {self.way}, at {self.moment}"


def every_injection(seed):
    chance = random.Random(seed)
    return [
        Injection(fault, backend, moment, chance.choice(["connection", "hosts"]))
        for fault in FAULTS
        for backend in fault.backends
        for moment in fault.reasons
    ]


def quick_injections(seed):
    """Each quick fault once, on the two back ends in turn."""
    chance, chosen = random.Random(seed), []
    for number, fault in enumerate(fault for fault in FAULTS if fault.quick):
        moment = chance.choice(sorted(set(fault.reasons) - {"submitted"}))  # a busy machine can miss that one
        chosen.append(
            Injection(fault, fault.backends[number % 2], moment, chance.choice(["connection", "hosts"]))
        )
    return chosen


def carry_out(ground, injections, at_once, tell=lambda _injection: None):
    """Faults that hit one night run side by side. A shared one then hits all its nights with one blow."""

    def run(group):
        _inject(ground, group)
        for each in group:
            tell(each)

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, [[each] for each in injections if not each.fault.shared]))
    for fault in FAULTS:
        if fault.shared and (group := [each for each in injections if each.fault is fault]):
            run(group)


def _inject(ground, group):
    def reach(each):
        each.night.start(each.moment)
        each.landed = each.night.reach(each.moment)
        each.problems += secret_in_process_list(each.night)

    def judge(each):
        for night in (each.night, *each.night.others):
            night.go_on()
        for night in (each.night, *each.night.others):
            night.await_end()
        each.recovery_s = time.monotonic() - each.struck_at
        each.problems += broken_promises(each.night, fault.reasons[each.moment] if each.landed else "")
        each.codes = reason_codes(each.night)

    fault = group[0].fault
    with contextlib.ExitStack() as nights, _blaming(group):
        for each in group:
            each.night = nights.enter_context(
                Night(ground, f"night{secrets.token_hex(3)}", each.backend, each.way)
            )
        _side_by_side(reach, group)
        for each in group:
            each.struck_at = time.monotonic()
        if fault.shared:
            fault.strike([each.night for each in group])
        elif group[0].landed:
            fault.strike(group[0].night)
        _side_by_side(judge, group)


def _side_by_side(work, group):
    def attempt(each):
        with _blaming([each]):
            work(each)

    with ThreadPoolExecutor(len(group)) as pool:
        list(pool.map(attempt, group))


@contextlib.contextmanager
def _blaming(group):
    """A wait that runs out is a finding, and no reason to drop the other injections."""
    try:
        yield
    except Exception:
        for each in group:
            each.problems.append(traceback.format_exc(limit=-4))
