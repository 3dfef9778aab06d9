"""What Slurm would say to a plan's jobs. None is submitted."""

import re
import shlex
import time
from typing import Dict, List, Sequence, Tuple

from ..plan import Json, Plan, Step, plan_from_json
from ..reasons import Reason
from ..slurm.commands import SlurmError, SlurmSilent, call, environment, last_words
from ..slurm.nodes import Node, in_partition, list_nodes
from ..slurm.pools import Pool, pools_of, request_for
from ..state import RoundFolder, Unmeasured
from . import programs
from .containers import Containers
from .host import HARDWARE_REMEDY, secret_rows
from .rows import Part, by_outcome, row

_ASKING_S = 15.0
_START = re.compile(r"to start at (\S+)")
_IN_A_JOB = (None, "its CPUs, memory and kind of GPU are seen only inside a job")


def cases(folder: RoundFolder, request: Json) -> Json:
    plan = plan_from_json(request["plan"])
    try:
        nodes = list_nodes()
    except SlurmError as error:
        return {"error": "Slurm does not answer: {}".format(error), "code": Reason.UNREACHABLE}
    answers: Dict[Tuple[str, ...], Part] = {}
    said: List[Tuple[str, Part]] = []
    fits: List[Tuple[str, Part]] = []
    running: List[Step] = []
    until = time.monotonic() + _ASKING_S
    for pool in pools_of(plan).values():
        names = sorted({step.benchmark for step in pool.steps})
        try:
            arguments = request_for(pool, plan, nodes).arguments
        except Unmeasured as why:
            if why.status == "skipped":
                fits += [(name, (False, "would be skipped, since it " + why.reason)) for name in names]
            else:
                said += [(name, (False, why.reason + "; see `sinfo -R`")) for name in names]
            continue
        running += pool.steps
        # The jobs of each_node differ only in their node, which sinfo has vouched for.
        key = tuple(each for each in arguments if not (pool.node and each.startswith("--nodelist=")))
        if key not in answers:
            answers[key] = (
                _test(arguments) if time.monotonic() < until else (None, "there was no time to ask")
            )
        said += [(name, answers[key]) for name in names]
        fits += [(step.benchmark, _fit(step, pool, plan, nodes)) for step in pool.steps]
    rows = [
        row("slurm", by_outcome(said) or [(None, "not asked, since no case would run here")]),
        row("hardware", by_outcome(fits) or [(None, "not tried, since no job can be made")], HARDWARE_REMEDY),
        *Containers(folder, plan, (), on_login_node=True).rows(running),
        programs.check(plan, running, request["files"], on_login_node=True),
    ]
    return {"rows": rows + secret_rows(request["secrets"])}


def _test(arguments: Sequence[str]) -> Part:
    asking = ["sbatch", "--test-only", *arguments, "--wrap=true"]
    try:
        printed = call(asking, env=environment(), with_errors=True)
    except SlurmSilent as error:
        return None, str(error)
    except SlurmError as error:
        again = " ".join(map(shlex.quote, asking))
        return False, "{}; correct the request until this passes there: `{}`".format(error, again)
    start = _START.search(printed)
    if not start:  # A site's wrapper may have swallowed the option, or the refusal.
        return None, "sbatch --test-only named no start, and said: " + (last_words(printed) or "nothing")
    return True, "accepted, to start at " + start.group(1)


def _fit(step: Step, pool: Pool, plan: Plan, nodes: List[Node]) -> Part:
    wanted = {**plan.expect, **step.requires}
    if set(wanted) - {"gpus"}:
        return _IN_A_JOB
    needed = max(step.requires.get("gpus", 0), plan.expect.get("gpus", 0), step.gpus or 0)
    most = max([node.gpus for node in in_partition(nodes, pool.option("partition"))], default=0)
    if not needed:
        return True, "requires nothing"
    if not most:
        return None, "Slurm lists no GPUs in its partition, so they are seen only inside a job"
    if needed > most:
        return False, "wants {} GPUs, and no node has over {}".format(needed, most)
    return True, "a node has {} GPUs".format(most)
