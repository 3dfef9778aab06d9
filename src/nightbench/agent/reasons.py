"""Every `reason_code` that nightbench gives, with its category and meaning. docs/runs.md shows this table.

The codes are plain strings and no enum, so that YAML, CSV and Postgres get the bare code on every Python.
"""

from enum import Enum
from typing import Dict, NamedTuple, Optional


class Category(Enum):
    """Who should look at a case that did not pass, in the order in which they are listed."""

    REGRESSION = "Regression"
    LIMIT = "Outside a limit"
    WRONG = "Wrong result"
    HARDWARE = "Unexpected hardware"
    GPU_FAULT = "GPU fault"
    OUT_OF_MEMORY = "Out of memory"
    TIMEOUT = "Time-out"
    CRASH = "Benchmark error"
    NO_RESULTS = "Missing results"
    DEPENDENCY = "Depends on another case"
    INFRASTRUCTURE = "Infrastructure"
    STOPPED = "Stopped early"
    QUARANTINED = "Quarantined"
    SKIPPED = "Skipped"


class Row(NamedTuple):
    category: Optional[Category]  # None where only the case's status can tell
    meaning: str


TABLE: Dict[str, Row] = {}


def _code(code: str, meaning: str, category: Optional[Category] = Category.INFRASTRUCTURE) -> str:
    TABLE[code] = Row(category, meaning)
    return code


class Reason:
    REGRESSION = _code("regression", "The change detector found it worse than before", Category.REGRESSION)
    LIMIT = _code("limit", "A metric is outside its min or max", Category.LIMIT)
    NO_CAPACITY = _code("no_capacity", "No point meets the where of best", Category.LIMIT)
    CORRECTNESS = _code("correctness", "A gate, or the benchmark's own check, failed", Category.WRONG)
    ASSERTION = _code("assertion", "A pytest test failed", Category.WRONG)
    LIMIT_MATCHES_NOTHING = _code("limit_matches_nothing", "A limit applies to no result", Category.WRONG)
    UNEXPECTED_HARDWARE = _code("unexpected_hardware", "The target fails its expect", Category.HARDWARE)
    GPU_FAULT = _code("gpu_fault", "An imported file says that a GPU failed", Category.GPU_FAULT)
    OUT_OF_MEMORY = _code("out_of_memory", "The job or pod ran out of memory", Category.OUT_OF_MEMORY)
    TIMEOUT = _code("timeout", "A repeat, a job or a pod reached its time limit", Category.TIMEOUT)
    EXIT_CODE = _code("exit_code", "The command exited with another code than 0", Category.CRASH)
    SIGNAL = _code("signal", "The command was killed by a signal", Category.CRASH)
    FATAL_PATTERN = _code("fatal_pattern", "The output matched fail_on", Category.CRASH)
    SETUP_FAILED = _code("setup_failed", "The suite's or the benchmark's setup failed", Category.CRASH)
    BEFORE_EACH_FAILED = _code("before_each_failed", "The before_each hook failed", Category.CRASH)
    BUILD_FAILED = _code("build_failed", "The source could not be built", Category.CRASH)
    SERVICE_DIED = _code("service_died", "The service ended while it was needed", Category.CRASH)
    SERVICE_NOT_READY = _code("service_not_ready", "The service outlasted ready_timeout", Category.CRASH)
    MISSING_METRIC = _code("missing_metric", "A repeat lacks a declared metric", Category.NO_RESULTS)
    UNREADABLE_RESULTS = _code("unreadable_results", "The output cannot be read", Category.NO_RESULTS)
    WRONG_UNIT = _code("wrong_unit", "A metric is in a unit of another dimension", Category.NO_RESULTS)
    SLOW_PATTERN = _code("slow_pattern", "A fail_on or window pattern is too slow", Category.NO_RESULTS)
    SEARCH_FAILED = _code("search_failed", "A search misread a point, or found no edge", Category.NO_RESULTS)
    NEEDS_FAILED = _code("needs_failed", "A case that it needs failed", Category.DEPENDENCY)
    NEEDS_UNVERIFIED = _code("needs_unverified", "A case that it needs did not run", Category.DEPENDENCY)
    UNREACHABLE = _code("unreachable", "The host, Slurm or the cluster did not answer")
    CONNECTION = _code("connection", "The connection or kubeconfig is missing or unusable")
    HOST_KEY = _code("host_key", "The host's key is unknown or has changed")
    LOGIN_REFUSED = _code("login_refused", "The login or the token was refused")
    OTHER_MACHINE = _code("other_machine", "The tasks of a local target ran on different machines")
    INIT_FAILED = _code("init_failed", "The target's init failed")
    LOGIN_SCRIPT = _code("login_script", "A login script took the shell over, or ended it")
    NO_PYTHON = _code("no_python", "The target lacks Python 3.6 or later")
    WORKDIR = _code("workdir", "The workdir cannot be used, or a node does not share it")
    DISK_FULL = _code("disk_full", "The workdir's disk or quota is full")
    HOST_LOCK = _code("host_lock", "The host's lock file cannot be opened")
    QUEUE_TIMEOUT = _code("queue_timeout", "The wait for the host's lock or in a queue was too long")
    MISSING_SECRET = _code("missing_secret", "A secret is not set, or cannot be read")
    PROBE_FAILED = _code("probe_failed", "The GPUs could not be listed")
    GPUS_BUSY = _code("gpus_busy", "The GPUs were still in use after wait_for_idle")
    AGENT_DIED = _code("agent_died", "The agent, or its job, ended before the case did")
    AGENT_ERROR = _code("agent_error", "The agent met an error, or gave a damaged answer")
    TOO_LARGE = _code("too_large", "There is more output, or more files, than is accepted")
    NO_TESTS = _code("no_tests", "Pytest collected no test")
    TEST_ERROR = _code("test_error", "A pytest test could not be run to its end")
    NO_SLURM = _code("no_slurm", "Slurm's programs are not on the PATH")
    REJECTED = _code("rejected", "Slurm refused the job")
    NEVER_STARTS = _code("never_starts", "The job is pending for a reason that cannot clear")
    NO_NODES = _code("no_nodes", "Slurm listed too few nodes for each_node or each_pair")
    TOO_MANY_NODES = _code("too_many_nodes", "Slurm listed too many nodes to measure all their pairs")
    NODE_UNUSABLE = _code("node_unusable", "The node is down, drained or outside the partition")
    NODE_FAIL = _code("node_fail", "The job lost a node")
    PREEMPTED = _code("preempted", "The job was preempted")
    REQUEUED = _code("requeued", "The job was requeued")
    JOB_LOST = _code("job_lost", "The job left the queue without a trace")
    FORBIDDEN = _code("forbidden", "The Kubernetes role lacks a right")
    CLUSTER_ERROR = _code("cluster_error", "The Kubernetes API answered with an error")
    POD_REFUSED = _code("pod_refused", "Validation or admission refused the pod")
    IMAGE_MISSING = _code("image_missing", "The image cannot be pulled")
    NO_RUNTIME = _code("no_runtime", "The container runtime is missing, or this user may not use it")
    CONTAINER_FAILED = _code("container_failed", "The container did not start, or ended too early")
    START_TIMEOUT = _code("start_timeout", "The container did not start within start_timeout")
    POD_FAILED = _code("pod_failed", "The pod could not be set up, or ended too early")
    CRASH_LOOP = _code("crash_loop", "A container ended twice")
    EVICTED = _code("evicted", "The pod was evicted, preempted or deleted")
    COOLDOWN_FAILED = _code("cooldown_failed", "The sleep between repeats failed in an image without Python")
    WATCH_INTERRUPTED = _code("watch_interrupted", "The watch of a timed pod kept being interrupted")
    RESULTS_LOST = _code("results_lost", "A ConfigMap that held results was deleted")
    CANCELLED = _code("cancelled", "The run, or its job, was cancelled", Category.STOPPED)
    DEADLINE = _code("deadline", "The suite's or the pod's deadline passed", Category.STOPPED)
    TERMINATED = _code("terminated", "The agent was told to stop", Category.STOPPED)
    REQUIREMENT = _code("requirement", "The node lacks what the case requires", Category.SKIPPED)
    TOO_HIGH = _code("too_high", "A point of best broke under its load", Category.SKIPPED)
    TEST_SKIPPED = _code("test_skipped", "Pytest skipped the test", Category.SKIPPED)
    IMPORTED = _code("imported", "An imported file says that the case did not pass", None)


# A command that ended badly by itself, as opposed to one that was stopped.
COMMAND_FAILURES = (Reason.EXIT_CODE, Reason.SIGNAL, Reason.TIMEOUT)
# By the hook's name. A teardown that fails is only noted.
HOOK_FAILURES = {
    "init": Reason.INIT_FAILED,
    "suite_setup": Reason.SETUP_FAILED,
    "setup": Reason.SETUP_FAILED,
    "build": Reason.BUILD_FAILED,
    "before_each": Reason.BEFORE_EACH_FAILED,
    "cooldown": Reason.COOLDOWN_FAILED,
}


def category_of_code(code: Optional[str]) -> Optional[Category]:
    row = TABLE.get(code or "")
    return row.category if row else None
