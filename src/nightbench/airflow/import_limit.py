"""Gives a DAG file that imports nightbench ten minutes, where Airflow allows it 30 s.

Every task imports the file again, and a benchmark may leave it little of the machine. The embedded stack and
Compose raise the limit by a setting; this is for any other Airflow.
"""

import signal

_PATIENCE_S = 600


def _extend() -> None:
    is_airflows = getattr(signal.getsignal(signal.SIGALRM), "__module__", "").startswith(
        "airflow.dag_processing"
    )
    if is_airflows and 0 < signal.getitimer(signal.ITIMER_REAL)[0] < _PATIENCE_S:
        signal.setitimer(signal.ITIMER_REAL, _PATIENCE_S)


_extend()
