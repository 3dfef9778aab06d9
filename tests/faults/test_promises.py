"""The harness's checks do fail."""

import pytest

from nightbench.run.folder import RunFolder
from tests.faults.night import CASES
from tests.faults.promises import ran_once, results_kept, true_reasons, true_states

JOURNAL = [[event, case, f"round-1/{case}", "0", "7"] for case in CASES for event in ("start", "end")]
ROWS = [(case, 1, "passed", None, None, None) for case in CASES]
SCORES = [(case, 7.0) for case in CASES]


@pytest.mark.parametrize(
    ("journal", "rows"),
    [
        ([*JOURNAL, JOURNAL[0]], ROWS),
        ([*JOURNAL, ["start", CASES[0], "round-2"]], [*ROWS, (CASES[0], 2, "passed")]),
        (JOURNAL[2:], ROWS[1:]),
    ],
    ids=["run twice", "a passed case measured again", "a case without a row"],
)
def test_a_second_execution_or_a_missing_case_is_found(journal, rows):
    assert (list(ran_once(JOURNAL, ROWS)), any(ran_once(journal, rows))) == ([], True)


@pytest.mark.parametrize(("stored", "wrong"), [(SCORES, False), (SCORES[1:], True), (SCORES * 2, True)])
def test_a_lost_or_doubled_result_is_found(tmp_path, stored, wrong):
    (tmp_path / "results.csv").write_text(
        "case,metric,value\n" + "".join(f"{case},score,7\n" for case in CASES)
    )
    assert any(results_kept(JOURNAL, stored, RunFolder(tmp_path))) == wrong


def test_a_wrong_reason_or_a_fault_that_missed_is_found():
    died = [(CASES[0], 1, "broken", "agent_died", "killed", None)]
    assert [any(true_reasons(died, reasons)) for reasons in ("agent_died!", "disk_full", "")] == [
        False,
        True,
        True,
    ]
    assert any(true_reasons(ROWS, "agent_died!"))


def test_a_run_of_the_wrong_colour_or_a_failed_load_is_found():
    died = (CASES[0], 0, "broken", "agent_died", "killed", None)
    assert not any(true_states([*ROWS, died], "success", "success"))
    assert any(true_states(ROWS, "failed", "success"))
    assert any(true_states([died], "success", "success"))
    assert any(true_states([died], "failed", "failed"))
