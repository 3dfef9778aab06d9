"""Makes the report of `try` in a second process, so that it and the run's tables do not wait for each other."""

import contextlib
import importlib
import multiprocessing
from typing import Self

from nightbench.errors import NightbenchError
from nightbench.run.executions import Outcome
from nightbench.run.record import Run


class Reporter:
    """Enter it once the measuring is over: it loads Allure and matplotlib at once. No thread may be running."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._ours, self._its = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(target=self._serve)

    def __enter__(self) -> Self:
        self._process.start()
        self._its.close()
        return self

    def __exit__(self, *_error: object) -> None:
        self._ours.close()
        self._process.join()

    def begin(self, outcome: Outcome) -> None:
        with contextlib.suppress(ConnectionError):  # `problems` says so, once the tables are safe
            self._ours.send(outcome)

    def problems(self) -> list[str]:
        """Waits for the report, and says what is missing from it."""
        try:
            answer: list[str] | Exception = self._ours.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise NightbenchError(
                f"the results are in {self._run.folder.url}, but the process that makes their report ended with "
                f"code {self._process.exitcode}; to try again, run `nightbench report` on that folder"
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _serve(self) -> None:
        self._ours.close()
        # The command has ended, or was interrupted too, and says why.
        with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
            self._its.send(self._report())

    def _report(self) -> list[str] | Exception:
        from nightbench.report.allure_process import Allure
        from nightbench.tools import ensure_allure

        problems = []
        try:
            ensure_allure()
        except NightbenchError as error:
            problems.append(str(error))
        with Allure(len(self._run.suite.cases)) as allure:
            from nightbench.report.build import build_with

            importlib.import_module("nightbench.report.trend")
            outcome = self._its.recv()
            try:
                return [*problems, *build_with(self._run, outcome, None, allure).problems]
            except (NightbenchError, ConnectionError) as error:
                return error
