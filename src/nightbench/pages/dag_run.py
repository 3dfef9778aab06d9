"""The Report tab of a DAG run: its one run, or else why there is none, or which there are."""

from nightbench.pages import troubles
from nightbench.pages.visit import Page, Visit
from nightbench.run.record import RunRecord
from nightbench.store import pages_runs


def dag_run_page(visit: Visit, dag_id: str, dag_run_id: str) -> Page | RunRecord:
    """The run itself, where that is all there is to show. The viewer may see the DAG."""
    dags, key = visit.site.dags, (dag_id, dag_run_id)
    runs = pages_runs.runs(visit.scope, dag_run=key)
    dag_run = (dags.runs([key]) or {}).get(key)
    trouble = dag_run and troubles.unstarted(dag_id, dag_run, len(runs), visit.viewer)
    is_going = bool(
        dag_run and not dag_run.has_ended and (dag_run.has_steps_left or dag_run.state == "queued")
    )
    if len(runs) == 1 and not trouble and not (dag_run and is_going and len(dag_run.starts) > 1):
        return runs[0]
    if (trouble and not trouble.error) or (is_going and not runs and not trouble):
        # The file's error is for all who may see the DAG, and is known before `prepare` meets it.
        dag = next((each for each in dags.of_suites([dag_id]) or () if each.id == dag_id), None)
        if dag and (now := troubles.invalid(dag, visit.viewer)):
            trouble = trouble._replace(error=now.error) if trouble else now
    values = {
        "runs": runs,
        "dag_run": dag_run,
        "trouble": trouble and trouble._replace(dag_id=None, dag_run_id=None),
        "is_going": is_going,
        "is_paused": is_going and dags.state(dag_id) == "paused",
    }
    return Page("dag_run.html", values)
