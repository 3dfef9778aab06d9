"""The page that sets two runs, commits, targets or parameter values side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import RedirectResponse, Response

from nightbench.errors import NightbenchError
from nightbench.pages import choosing
from nightbench.pages.choosing import Options, Pair
from nightbench.pages.comparison import ComparisonView, comparison_view
from nightbench.pages.requests import PageNumber, Text, Visiting, shown, visible_run
from nightbench.pages.visit import Page, Paging, Visit
from nightbench.presentation.positions import in_order
from nightbench.run.executions import Execution
from nightbench.run.record import RunRecord
from nightbench.store import pages_compare, pages_runs
from nightbench.verdict.cause import short
from nightbench.verdict.sides import COMMIT, chosen_sides

_ROWS = 100
_RUNS_OFFERED = 400

router = APIRouter()


@dataclass(frozen=True)
class Asked:
    """The address, with the names that `nightbench compare` has. With no `by` the sides are runs."""

    base: Text = ""
    candidate: Text = ""
    by: Text = ""
    suite: Text = ""
    run: Text = ""
    cases: Text = ""
    confidence: Annotated[float, Query(gt=0, lt=1)] = 0.95
    verdict: Text = ""
    page: PageNumber = 1

    @property
    def is_within_a_run(self) -> bool:
        return self.by not in ("", COMMIT)


@dataclass(frozen=True)
class Form:
    suite: str
    pair: Pair
    options: Options
    """For each side."""
    runs: Options
    run: RunRecord | None
    """Whose targets, hosts and parameters are offered."""
    keys: Sequence[str]


@router.get("/compare")
def compare(request: Request, visit: Visiting, asked: Annotated[Asked, Depends()]) -> Response:
    form = _form(visit, asked)
    if all(form.pair) and form.pair != (asked.base, asked.candidate):
        # Tomorrow's defaults are others, and the address is to show the same then.
        run = {"run": form.run.run_id} if form.run and asked.is_within_a_run else {}
        query = {**request.query_params, "suite": form.suite, **run, **form.pair._asdict()}
        return RedirectResponse(f"{visit.site.root}/compare?{urlencode(query)}")
    runs: Sequence[RunRecord] = ()
    comparison, fault = None, None
    if all(form.pair):
        try:
            runs = _runs(visit, asked, form)
            comparison = _comparison(visit, asked, form, runs)
        except NightbenchError as error:
            fault = str(error)
    values = {"asked": asked, "form": form, "runs": runs, "comparison": comparison, "fault": fault}
    values |= {"suites": visit.scope.suites, "paging": Paging(asked.page, _ROWS)}
    response = shown(request, Page("compare.html", values))
    response.status_code = 400 if fault else 200
    return response


def _form(visit: Visit, asked: Asked) -> Form:
    scope, pair = visit.scope, Pair(asked.base, asked.candidate)
    ids = [asked.run] if asked.by else [asked.candidate, asked.base, asked.run]
    named = [visible_run(visit, run_id) for run_id in ids if run_id]
    if asked.suite and asked.suite not in scope.suites:
        raise HTTPException(404)
    suite = next(
        (run.suite for run in named or pages_runs.runs(scope, suite=asked.suite or None, most=1)), ""
    )
    offered = pages_compare.runs(scope, suite, _RUNS_OFFERED)
    if named and named[0] not in offered[:-1]:
        offered += pages_compare.runs(scope, suite, 2, until=named[0].started_at)
    # Experiments and forgotten runs are compared only when they are asked for.
    usual = [run for run in offered if run.baseline and not run.forgotten_at] or offered
    runs, run = choosing.run_options([*offered, *named], suite), next(iter(named or usual), None)
    values = pages_compare.varied(scope, run) if run else {}
    options: Options
    if asked.is_within_a_run:
        options = {value: value for value in sorted(values.get(asked.by, ()), key=in_order)}
        pair = pair.swapped().completed(list(options)).swapped()  # here the base comes first
    elif asked.by:
        options = choosing.commit_options(offered)
        pair = pair.completed(list(options))
    else:
        kept = {each.run_id for each in (*named, *(usual if len(usual) > 1 else offered))}
        options, pair = runs, pair.completed([run_id for run_id in runs if run_id in kept])
    return Form(suite, pair, options, runs, run, list(values))


def _runs(visit: Visit, asked: Asked, form: Form) -> list[RunRecord]:
    if asked.by == COMMIT:
        return [choosing.run_of_commit(visit.scope, form.suite, ref) for ref in form.pair]
    if not asked.by:
        return [visible_run(visit, run_id) for run_id in form.pair]
    if form.run is None:
        raise NightbenchError("there is no run with results yet; compare once one has ended")
    return [form.run, form.run]


def _comparison(visit: Visit, asked: Asked, form: Form, runs: Sequence[RunRecord]) -> ComparisonView:
    standing = {run.run_id: _standing(visit, run) for run in {run.run_id: run for run in runs}.values()}
    base, candidate = (_name(asked, value, run, runs) for value, run in zip(form.pair, runs, strict=True))
    return comparison_view(
        chosen_sides([standing[run.run_id] for run in runs], asked.by, form.pair, asked.cases),
        (base, candidate),
        different_runs=len(standing) > 1,
        confidence=asked.confidence,
        verdict=asked.verdict,
        paging=Paging(asked.page, _ROWS),
    )


def _standing(visit: Visit, run: RunRecord) -> list[Execution]:
    if run.trigger == "gate":
        raise NightbenchError(f'the run "{run.run_id}" is a gate, and has its comparison on its own page')
    if executions := pages_compare.standing(visit.scope, run):
        return executions
    raise NightbenchError(f'the run "{run.run_id}" has no results; choose one that has ended')


def _name(asked: Asked, value: str, run: RunRecord, both: Sequence[RunRecord]) -> str:
    if asked.by:
        return (run.revision_tag or short(value)) if asked.by == COMMIT and value == run.revision else value
    return f"{run.suite}, " * (both[0].suite != both[1].suite) + f"build {run.build}"
