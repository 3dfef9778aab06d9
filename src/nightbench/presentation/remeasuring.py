"""How an execution that measured a case again is called."""

from nightbench.run.executions import Execution


def status_shown(each: Execution, case_regressed: bool) -> str:
    """Such an execution passes by running to its end, which says nothing for the case. It may well prove the worst."""
    if each.purpose == "measure" or each.status != "passed":
        return each.status
    return "regressed" if case_regressed and each.side != "base" else "measured"
