"""From what Slurm printed to a snapshot. A row that cannot be read is reported, and the rest are kept."""

import base64
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from nightbench.agent.slurm.notation import gpu_count, numbers
from nightbench.agent.slurm.queue import ENDED
from nightbench.cluster import fields
from nightbench.store.cluster import Job, Node, Share, Snapshot

T = TypeVar("T")
Row = dict[str, str]

# fmt: off
QUEUE_FIELDS = (
    "JobID", "ArrayJobID", "ArrayTaskID", "Name", "State", "UserID", "UserName", "GroupID", "Cluster", "Partition",
    "Command", "WorkDir", "BatchFlag", "BatchHost", "NodeList", "NumNodes", "NumCPUs", "NumTasks", "NTPerNode",
    "cpus-per-task", "MinMemory", "PriorityLong", "TimeLimit", "Deadline", "SubmitTime", "PreemptTime",
    "EligibleTime", "StartTime", "EndTime", "ResizeTime", "RestartCnt", "exit_code", "DerivedEC", "tres-alloc",
    "tres-per-node", "tres-per-job", "tres-per-task",
)
ACCOUNT_FIELDS = (
    "JobIDRaw", "JobID", "JobName", "State", "UID", "User", "GID", "Cluster", "Partition", "WorkDir", "NodeList",
    "NNodes", "NCPUS", "ReqMem", "Priority", "Timelimit", "Submit", "Eligible", "Start", "End", "ExitCode",
    "DerivedExitCode", "AllocTRES", "ReqTRES",
)
NODE_FIELDS = (
    "NodeList", "StateLong", "Reason", "CPUsLoad", "CPUsState", "Memory", "AllocMem", "FreeMem", "Gres", "GresUsed",
)
# fmt: on
_HOLDS_NODES = ("RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "STOPPED", "SIGNALING", "RESIZING")


def parse_snapshot(answer: Mapping[str, Any], delimiter: str) -> Snapshot:
    """`answer` is the agent's, from `slurm.snapshot.take`."""
    extras: Mapping[str, list[str]] = answer.get("extras", {})
    queue, accounts, nodes = (_Listing(program, delimiter) for program in ("squeue", "sacct", "sinfo"))
    jobs = queue.read(answer["queue"], QUEUE_FIELDS, lambda row: _queued(row, extras.get(row["JobID"], ())))
    return Snapshot(
        taken_at=answer["taken_at"],
        accounted_until=answer["accounted_until"],
        queue=jobs,
        accounts=accounts.read(answer.get("accounts"), ACCOUNT_FIELDS, _accounted),
        shares=[share for job in jobs for share in _shares(job, extras.get(str(job.job_id), ()))],
        # sinfo lists a node once for each of its partitions.
        nodes=list({node.node: node for node in nodes.read(answer["nodes"], NODE_FIELDS, _node)}.values()),
        problems=[*answer["problems"], *queue.problems, *accounts.problems, *nodes.problems],
        unreadable_jobs=queue.unreadable_ids,
    )


class _Listing:
    """One program's output, in which the delimiter ends every field. A field may hold line breaks."""

    def __init__(self, program: str, delimiter: str) -> None:
        self._program, self._delimiter = program, delimiter
        self.problems: list[str] = []
        self.unreadable_ids: list[int] = []

    def read(self, packed: str | None, names: Sequence[str], convert: Callable[[Row], T]) -> list[T]:
        data = zlib.decompress(base64.b64decode(packed)) if packed else b""
        found = []
        for record in self._records(data.replace(b"\0", b"").decode(errors="replace"), len(names)):
            values = record.split(self._delimiter)[:-1]
            try:
                if len(values) != len(names):
                    raise ValueError(f"it has {len(values)} fields, not {len(names)}")
                found.append(convert(dict(zip(names, values, strict=True))))
            except ValueError as error:
                shown = record.replace(self._delimiter, "|")[:200]
                self.problems.append(f"a row of {self._program} cannot be read ({error}): {shown!r}")
                if first := re.match(r"\d{1,10}\b", shown):
                    self.unreadable_ids.append(int(first[0]))
        return found

    def _records(self, text: str, width: int) -> Iterator[str]:
        lines: list[str] = []
        seen = 0
        for line in text.split("\n"):
            count = line.count(self._delimiter)
            if lines and seen + count > width:  # what came before was cut short
                yield "\n".join(lines)
                lines, seen = [], 0
            if lines or count:
                lines.append(line)
                seen += count
            elif line.strip() and not line.startswith("CLUSTER: "):
                yield line
            if seen >= width:
                yield "\n".join(lines)
                lines, seen = [], 0
        if lines:
            yield "\n".join(lines)


def _queued(row: Row, extras: Sequence[str]) -> Job:
    state, number = row["State"], fields.number
    ended, nodes, task = state in ENDED, fields.nodes(row["NodeList"]), fields.text(row["ArrayTaskID"])
    node_count, tasks = fields.count(row["NumNodes"]), fields.count(row["NumTasks"])
    memory, per_cpu = fields.mebibytes(row["MinMemory"]), any(e.startswith("MinMemoryCPU") for e in extras)
    code, signal = fields.exit_status(row["exit_code"]) if ended else (None, None)
    asked = (row["tres-per-node"], node_count), (row["tres-per-job"], 1), (row["tres-per-task"], tasks)
    gpus, gpu_type = fields.gpus(row["tres-alloc"], *asked)
    return Job(
        job_id=fields.required(row["JobID"]),
        submit_time=fields.required(row["SubmitTime"]),
        job_state=state,
        ended=ended,
        nodes=nodes,
        array_job_id=number(row["ArrayJobID"]) if task else None,
        array_task_id=number(task) if task and task.isdigit() else None,
        array_tasks=None if not task or task.isdigit() else task,
        name=row["Name"],
        user_id=number(row["UserID"]),
        user_name=row["UserName"],
        group_id=number(row["GroupID"]),
        slurm_cluster=fields.text(row["Cluster"]),
        partition=row["Partition"],
        current_working_directory=row["WorkDir"],
        node_count=node_count,
        cpus=fields.count(row["NumCPUs"]),
        priority=number(row["PriorityLong"]),
        time_limit=fields.minutes(row["TimeLimit"]),
        eligible_time=number(row["EligibleTime"]),
        # Until they have happened, squeue shows estimates.
        start_time=number(row["StartTime"]) if nodes and state != "PENDING" else None,
        end_time=number(row["EndTime"]) if ended else None,
        exit_code=code,
        exit_signal=signal,
        derived_exit_code=fields.exit_status(row["DerivedEC"])[0] if ended else None,
        gpus=gpus,
        gpu_type=gpu_type,
        memory_per_node=None if per_cpu else memory,
        memory_per_cpu=memory if per_cpu else None,
        command=fields.text(row["Command"]),
        batch_flag=row["BatchFlag"] != "0",
        batch_host=fields.text(row["BatchHost"]),
        tasks=tasks,
        tasks_per_node=fields.count(row["NTPerNode"]) or None,
        cpus_per_task=fields.count(row["cpus-per-task"]),
        deadline=number(row["Deadline"]),
        preempt_time=number(row["PreemptTime"]),
        suspend_time=next((number(e.partition("=")[2]) for e in extras if e.startswith("SuspendTime")), None),
        resize_time=number(row["ResizeTime"]),
        restart_cnt=number(row["RestartCnt"]),
    )


def _accounted(row: Row) -> Job:
    state, number = row["State"].partition(" ")[0], fields.number  # such as "CANCELLED by 1001"
    array, _, task = row["JobID"].partition("_")
    nodes, node_count = fields.nodes(row["NodeList"]), fields.count(row["NNodes"])
    # Before 21.08 it ends in c or n, for each CPU or node. Since then it is the whole job's.
    memory, unit = fields.mebibytes(row["ReqMem"]), row["ReqMem"][-1:]
    code, signal = fields.exit_status(row["ExitCode"])
    gpus, gpu_type = fields.gpus(row["AllocTRES"] or row["ReqTRES"])
    return Job(
        job_id=fields.required(row["JobIDRaw"]),
        submit_time=fields.required(row["Submit"]),
        job_state=state,
        ended=state in ENDED or state == "REQUEUED",
        nodes=nodes,
        array_job_id=number(array) if task else None,
        array_task_id=number(task) if task.isdigit() else None,
        array_tasks=None if task.isdigit() else task.strip("[]") or None,
        name=row["JobName"],
        user_id=number(row["UID"]),
        user_name=row["User"],
        group_id=number(row["GID"]),
        slurm_cluster=fields.text(row["Cluster"]),
        partition=row["Partition"],
        current_working_directory=row["WorkDir"],
        node_count=node_count,
        cpus=fields.count(row["NCPUS"]),
        priority=number(row["Priority"]),
        time_limit=fields.minutes(row["Timelimit"]),
        eligible_time=number(row["Eligible"]),
        start_time=number(row["Start"]) if nodes else None,
        end_time=number(row["End"]),
        exit_code=code,
        exit_signal=signal,
        derived_exit_code=fields.exit_status(row["DerivedExitCode"])[0],
        # sacct cannot tell a job without GPUs from a cluster that does not track them.
        gpus=gpus or None,
        gpu_type=gpu_type,
        memory_per_node=None
        if unit == "c" or not memory
        else memory // (1 if unit == "n" else node_count or 1),
        memory_per_cpu=memory if unit == "c" else None,
    )


def _shares(job: Job, extras: Sequence[str]) -> Iterator[Share]:
    if job.job_state not in _HOLDS_NODES or not job.nodes:
        return
    if "," not in job.nodes:
        yield Share(job.nodes, job.job_id, job.cpus)
        return
    cpus: dict[str, int] = {}
    for extra in extras:
        if match := re.fullmatch(r"Nodes=(\S+) CPU_IDs=((?:\d{1,4}(?:-\d{1,4})?(?:,|$))+)", extra):
            cpus |= _cpus_by_node(match[1], match[2], job.node_count or 0)
    yield from (Share(node, job.job_id, cpus.get(node)) for node in job.nodes.split(","))


def _cpus_by_node(hostlist: str, cpu_ids: str, most: int) -> dict[str, int]:
    try:
        return dict.fromkeys(fields.nodes(hostlist).split(",")[:most], len(numbers(cpu_ids)))
    except ValueError:
        return {}


def _node(row: Row) -> Node:
    allocated, _idle, _other, total = map(fields.count, row["CPUsState"].split("/"))
    memory, free = fields.number(row["Memory"]), fields.number(row["FreeMem"])
    load = fields.text(row["CPUsLoad"])
    return Node(
        node=row["NodeList"],
        state=row["StateLong"],
        reason=fields.text(row["Reason"]),
        cpu_load=None if load is None else float(load),
        cpus=total,
        cpus_allocated=allocated,
        memory_mib=memory,
        memory_allocated_mib=fields.number(row["AllocMem"]),
        # Slurm may be told of less memory than the node has.
        memory_used_mib=None if memory is None or free is None else max(0, memory - free),
        gpus=gpu_count(row["Gres"]),
        gpus_allocated=gpu_count(row["GresUsed"]),
    )
