"""Sorts the cases that did not pass by who should look at them."""

import re

from nightbench.run.executions import Execution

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

# In the order in which they are listed.
CATEGORIES = {
    REGRESSION: ("regression",),
    LIMIT: ("limit",),
    WRONG: ("correctness", "assertion"),
    HARDWARE: ("unexpected_hardware",),
    GPU_FAULT: ("gpu_fault",),
    OUT_OF_MEMORY: ("out_of_memory",),
    TIMEOUT: ("timeout",),
    CRASH: (
        "exit_code", "signal", "fatal_pattern", "setup_failed", "before_each_failed", "build_failed",
        "service_died", "service_not_ready",
    ),
    NO_RESULTS: ("missing_metric", "unreadable_results"),
    DEPENDENCY: ("needs_failed", "needs_unverified"),
    INFRASTRUCTURE: (),
    STOPPED: ("cancelled", "deadline", "terminated"),
    QUARANTINED: (),
    SKIPPED: (),
}  # fmt: skip
_BY_CODE = {code: name for name, codes in CATEGORIES.items() for code in codes}

_MEMORY_TEXT = re.compile(
    r"out[ _-]?of[ _-]?memory|\boom[ _-]?kill|\bMemoryError\b|std::bad_alloc|cannot allocate memory"
    r"|_STATUS_ALLOC_FAILED|cudaErrorMemoryAllocation",
    re.IGNORECASE,
)
_GPU_TEXT = re.compile(
    r"\bXid\b|\bECC errors?\b|uncorrect\w+ (ECC|NVLink)|\b(CUDA|HIP)[ _]?(runtime )?(error|failure)"
    r"|fallen off the bus|GPU is lost|\bGPU hang\b|Memory access fault by GPU",
    re.IGNORECASE,
)
# These reasons are made of the names of metrics and cases, and `ecc errors` may well be one.
_QUOTES_NO_OUTPUT = (REGRESSION, LIMIT, HARDWARE, NO_RESULTS, DEPENDENCY)


def category(each: Execution) -> str | None:
    if each.status == "passed":
        return None
    if each.status == "skipped":
        return SKIPPED
    if each.quarantined:
        return QUARANTINED
    by_code = _BY_CODE.get(each.reason_code or "", INFRASTRUCTURE if each.status == "broken" else WRONG)
    if by_code not in _QUOTES_NO_OUTPUT:
        # First, since "CUDA error: out of memory" is no fault of the GPU.
        if _MEMORY_TEXT.search(each.reason or ""):
            return OUT_OF_MEMORY
        if _GPU_TEXT.search(each.reason or ""):
            return GPU_FAULT
    return by_code
