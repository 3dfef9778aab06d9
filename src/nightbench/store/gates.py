"""What gates found."""

from psycopg2.extensions import connection as Connection

from nightbench.run.gates import Gate
from nightbench.store.sql import execute


def save_gate(connection: Connection, gate: Gate) -> None:
    """Its run is stored already. It has no standing executions, so the gate gives it its status."""
    status = "failed" if gate.exit_code else "passed"
    execute(connection, "gates.put", run_id=gate.run_id, found=gate.to_json().decode(), status=status)
