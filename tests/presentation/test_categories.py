import pytest

from nightbench.presentation.categories import category
from tests.report.runs import measured, unmeasured


@pytest.mark.parametrize(
    ("status", "code", "reason", "expected"),
    [
        ("failed", "regression", "", "Regression"),
        ("failed", "limit", "ECC errors is 3, above the maximum of 0", "Outside a limit"),
        ("failed", "assertion", "assert 1 == 2", "Wrong result"),
        ("failed", "assertion", "torch.OutOfMemoryError", "Out of memory"),
        ("broken", "timeout", "repeat 1 timed out", "Time-out"),
        ("broken", "exit_code", "exit code 1: no room in the zoom", "Benchmark error"),
        ("broken", "exit_code", "RuntimeError: CUDA error: out of memory", "Out of memory"),
        ("broken", "signal", "Detected 1 oom_kill event", "Out of memory"),
        ("broken", "exit_code", "CUDA error: an illegal memory access", "GPU fault"),
        ("broken", "fatal_pattern", "NVRM: Xid 79", "GPU fault"),
        ("broken", "setup_failed", "uncorrectable ECC error encountered", "GPU fault"),
        ("broken", "missing_metric", 'gave no metric "out_of_memory"', "Missing results"),
        ("broken", "cancelled", "", "Stopped early"),
        ("broken", "host_key", "", "Infrastructure"),
        ("broken", "a_code_of_next_year", "", "Infrastructure"),
        ("failed", "a_code_of_next_year", "", "Wrong result"),
        ("failed", "limit_matches_nothing", "", "Wrong result"),
        ("failed", "imported", "", "Wrong result"),
        ("broken", "imported", "", "Infrastructure"),
        ("broken", "requirement", "not reached", "Infrastructure"),
        ("skipped", "requirement", "needs 64 GPUs", "Skipped"),
    ],
)
def test_a_case_is_sorted_by_its_code_and_by_what_its_reason_quotes(status, code, reason, expected):
    assert category(unmeasured("gemm", code, reason, status=status)) == expected


def test_quarantine_takes_only_cases_that_did_not_pass():
    assert category(unmeasured("gemm", quarantined=True)) == "Quarantined"
    assert category(measured("gemm", 1, quarantined=True)) is None
