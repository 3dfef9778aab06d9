"""Takes one snapshot of a cluster, and stores it."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from psycopg2.extensions import connection as Connection

from nightbench.agent.plan import Json
from nightbench.backends.protocol import Access
from nightbench.backends.slurm import login_agent
from nightbench.backends.zipapp import build_agent
from nightbench.cluster.parsing import ACCOUNT_FIELDS, NODE_FIELDS, QUEUE_FIELDS, parse_snapshot
from nightbench.cluster.settings import Cluster
from nightbench.store.cluster import Snapshot, accounted_until, store_snapshot

log = logging.getLogger(__name__)

# Slurm's accounts lag behind its controller.
_OVERLAP_S = 900
# A long gap is made up over several snapshots, so that no query weighs on the accounting database.
_SPAN_S = 86400
_PROBLEMS_SHOWN = 20


def record(
    name: str, cluster: Cluster, connection: Connection, connect_ssh: Callable[[str], Awaitable[Any]]
) -> Snapshot:
    """Raises `TargetError`, and stores nothing, if the cluster does not answer."""
    # Anyone may choose a job's name, so no fixed character is safe between fields.
    delimiter = f"~{secrets.token_hex(3)}^"
    access = Access(build_agent(), connect_ssh)
    answer = asyncio.run(_ask(cluster, access, delimiter, accounted_until(connection, name)))
    snapshot = parse_snapshot(answer, delimiter)
    for problem in snapshot.problems[:_PROBLEMS_SHOWN]:
        log.warning("%s: %s", name, problem)
    if store_snapshot(connection, name, snapshot, cluster.keep):
        counts = len(snapshot.nodes), len(snapshot.queue), len(snapshot.accounts), len(snapshot.problems)
        log.info("%s: %d nodes, %d jobs from squeue, %d from sacct, %d problems", name, *counts)
    else:
        log.info("%s: a snapshot as new is stored already", name)
    return snapshot


async def _ask(cluster: Cluster, access: Access, delimiter: str, since: int | None) -> Json:
    agent = login_agent(cluster, access)
    try:
        return await agent.ask(
            "slurm.snapshot.take",
            delimiter=delimiter,
            queue_fields=QUEUE_FIELDS,
            account_fields=ACCOUNT_FIELDS,
            node_fields=NODE_FIELDS,
            since=since,
            overlap_s=_OVERLAP_S,
            span_s=_SPAN_S,
            wait_s=60,
        )
    finally:
        await agent.transport.close()
