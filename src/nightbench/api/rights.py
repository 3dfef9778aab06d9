"""Who may change something, and from where."""

from fastapi import HTTPException, Request
from psycopg2.extensions import connection as Connection

from nightbench.pages.visit import Visit
from nightbench.store import pushes


def refuse_forgery(request: Request) -> None:
    """A browser sends its cookie with any site's request, but another site can add neither of these headers."""
    if request.method in ("GET", "HEAD"):
        return
    headers = request.headers
    is_meant = headers.get("authorization", "").lower().startswith("bearer ") or "x-requested-with" in headers
    # Airflow's CORS settings may let another site add them after all.
    if not is_meant or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise HTTPException(403, "A change must come from nightbench's own pages, or carry a bearer token.")


def editing(visit: Visit, dag_id: str) -> Connection:
    """Ends the visit's read-only transaction, so read all that needs its scope first."""
    if not visit.viewer.may_edit(dag_id):
        raise HTTPException(
            403, f'This needs the permission to edit the DAG "{dag_id}". Ask an Airflow administrator.'
        )
    visit.scope.connection.rollback()
    return visit.scope.connection


def editing_baselines(visit: Visit, suite: str, dag_id: str) -> Connection:
    """As `editing`, for `dag_id` and every other DAG that runs the suite, since they share its baselines."""
    runners = pushes.dags_of(visit.scope.connection, suite)
    connection = editing(visit, dag_id)
    for each in (dag_id, *(each for each in runners if visit.site.dags.state(each) != "gone")):
        if not visit.viewer.readable([each]):
            raise HTTPException(
                403,
                f"This needs the permission to read the runs of every DAG that runs {suite}. "
                "Ask an Airflow administrator.",
            )
        editing(visit, each)
    return connection
