from dataclasses import replace

import pytest

from tests.pages.nights import Nights
from tests.pages.visitor import links

pytestmark = pytest.mark.slow


def test_a_run_lists_its_earlier_attempts_beside_what_became_of_them(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    mended, gone, fine = (suite.measured(name, 1) for name in ("mended", "gone", "fine"))
    timed_out = mended.with_status("broken", "timeout", "<b>timed out</b>", values=(), trended=False)
    confirmed = replace(fine, attempt=2, purpose="confirm")
    suite.add(1, [fine, confirmed])
    whole = replace(timed_out, case="tests", reason="no test ran")
    tests = [whole, replace(fine, case="tests::one", planned_case="tests", attempt=2)]
    suite.add(
        0, [*tests, replace(gone, superseded=True), timed_out, replace(mended, attempt=2), fine, confirmed]
    )
    assert "Earlier attempts" not in newcomer.read("/runs/s-1")
    listed = newcomer.read("/runs/s-0").partition("Earlier attempts")[2]
    assert listed.index("attempt 1 · <b>timed out</b>") < listed.index("broken passed gone")
    assert "passed removed" in listed
    assert "broken replaced mended" in listed
    assert "fine" not in listed
    then, now, _ = [each for each in links(newcomer.page("/runs/s-0")) if each.startswith("/cases/")][-3:]
    assert ["timed out" in newcomer.read(path) for path in (then, now)] == [True, False]
