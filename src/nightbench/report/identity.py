"""The ids by which Allure knows a case, across builds and within its page."""

import hashlib
import json

from nightbench.run.executions import Execution
from nightbench.run.series import Place


def digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def case_key(suite: str, place: Place) -> str:
    return digest(json.dumps([suite, *place]))


def history_key(suite: str, place: Place) -> str:
    """As Allure 3 derives it from a `testCaseId`, when every parameter is marked `excluded`."""
    return f"{digest(case_key(suite, place))}.{digest('')}"


def result_key(run_id: str, each: Execution) -> str:
    return digest(json.dumps([run_id, *each.place, each.attempt]))


def page_of(run_id: str, each: Execution) -> str:
    return f"#{digest(result_key(run_id, each))}"
