"""Reads the whole cluster's jobs and nodes, for its history. The parsing is left to the caller."""

import base64
import re
import tempfile
import time
import zlib
from typing import IO, Dict, Iterable, List, Sequence

from ..plan import Json
from ..reasons import Reason
from ..state import RoundFolder
from .commands import SlurmError, SlurmMissing, call

_ENDED_STATES = "BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO"
_JOB = re.compile(rb"JobId=(\d+) (?:Array|Het|JobName=)")
_EXTRAS = re.compile(rb" (Nodes=\S+ CPU_IDs=[\d,-]+|MinMemoryCPU=\d|SuspendTime=\d+)")


def take(_folder: RoundFolder, request: Json) -> Json:
    """`since` is where the last reading of the accounts ended; `span_s` is the most to read of them at once."""
    mark, now = request["delimiter"], int(time.time())

    def listing(program: str, fields: Sequence[str], *options: str) -> str:
        layout = ",".join("{}:0{}".format(field, mark) for field in fields)
        return _packed([program, "--all", "--noheader", *options, "--Format=" + layout])

    try:
        answer = {
            "taken_at": now,
            "queue": listing("squeue", request["queue_fields"], "--states=all"),
            "nodes": listing("sinfo", request["node_fields"], "--Node"),
        }
    except SlurmError as error:
        missing = isinstance(error, SlurmMissing)
        code = Reason.NO_SLURM if missing else Reason.UNREACHABLE
        return {"error": str(error), "code": code, "permanent": missing}
    problems: List[str] = []
    try:
        with tempfile.TemporaryFile() as output:
            call(["scontrol", "--all", "--details", "--oneliner", "show", "job"], output=output)
            output.seek(0)
            answer["extras"] = extras(output)
    except SlurmError as error:
        problems.append("scontrol failed, so some CPU counts are unknown: {}".format(error))
    return dict(answer, **_accounts(request, now, problems), problems=problems)


def _accounts(request: Json, now: int, problems: List[str]) -> Json:
    since = min(now, request["since"] or now) - request["overlap_s"]
    until = min(now, since + request["span_s"])
    start, end = (time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) for moment in (since, until))
    argv = ["sacct", "--allusers", "--allocations", "--duplicates", "--noheader", "--parsable"]
    argv += ["--delimiter=" + request["delimiter"], "--format=" + ",".join(request["account_fields"])]
    try:
        text = _packed([*argv, "--state=" + _ENDED_STATES, "--starttime=" + start, "--endtime=" + end])
    except SlurmError as error:
        if isinstance(error, SlurmMissing) or "accounting storage is disabled" in str(error):
            return {"accounted_until": now}
        problems.append("sacct failed, so jobs that ended will be made up later: {}".format(error))
        return {"accounted_until": request["since"] or now}
    return {"accounts": text, "accounted_until": until}


def extras(lines: Iterable[bytes]) -> Dict[str, List[str]]:
    """By job id, the few facts that `scontrol show job` has and squeue lacks."""
    found: Dict[str, List[str]] = {}
    job = ""
    for line in lines:
        start = _JOB.match(line)
        job = start.group(1).decode("ascii") if start else job
        for fact in _EXTRAS.findall(line):
            found.setdefault(job, []).append(fact.decode("ascii", "replace"))
    return found


def _packed(argv: Sequence[str]) -> str:
    with tempfile.TemporaryFile() as output:
        call(argv, output=output)
        output.seek(0)
        return pack(output)


def pack(stream: IO[bytes]) -> str:
    packer = zlib.compressobj(1)
    parts = [packer.compress(chunk) for chunk in iter(lambda: stream.read(1 << 20), b"")]
    return base64.b64encode(b"".join(parts) + packer.flush()).decode("ascii")
