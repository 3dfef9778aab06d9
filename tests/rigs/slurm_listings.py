"""Made-up answers of squeue, sacct and sinfo, for clusters that are too large or too odd to start."""

import io

from nightbench.agent.slurm.snapshot import pack
from nightbench.cluster.parsing import ACCOUNT_FIELDS, NODE_FIELDS, QUEUE_FIELDS

DELIMITER = "~5f0c1e^"
NOW = 1_790_000_000

_QUEUED = f"""1 1 N/A train RUNNING 1000 ada 100 lab gpu /home/ada/run.sh /home/ada 1 n1 n1 1 8 1 0 8 64G 9000
    1-00:00:00 N/A {NOW - 900} N/A {NOW - 900} {NOW - 600} {NOW + 85800} N/A 0 0 0 cpu=8,mem=64G,node=1 N/A N/A N/A"""
_ACCOUNTED = f"""1 1 train COMPLETED 1000 ada 100 lab gpu /home/ada n1 1 8 64G 9000 1-00:00:00 {NOW - 900} {NOW - 900}
    {NOW - 600} {NOW + 30} 0:0 0:0 cpu=8,mem=64G,node=1 cpu=8,mem=64G,node=1"""
_NODE = "n1 mixed none 7.50 8/56/0/64 512000 65536 400000 gpu:h100:8(S:0-1) gpu:h100:2(IDX:0-1)"


def _row(names, defaults):
    usual = dict(zip(names, defaults.split(), strict=True))

    def row(**changes):
        values = usual | {
            name.replace("_", "-") if name not in usual else name: v for name, v in changes.items()
        }
        assert values.keys() == usual.keys()
        return "".join(f"{value}{DELIMITER}" for value in values.values())

    return row


queued, accounted, node = (
    _row(QUEUE_FIELDS, _QUEUED),
    _row(ACCOUNT_FIELDS, _ACCOUNTED),
    _row(NODE_FIELDS, _NODE),
)


def answer(queue=(), accounts=(), nodes=(), at=NOW, extras=None):
    """As the agent's `slurm.snapshot.take` gives it."""
    listings = {"queue": queue, "accounts": accounts, "nodes": nodes}
    packed = {
        name: pack(io.BytesIO("".join(row + "\n" for row in rows).encode(errors="surrogateescape")))
        for name, rows in listings.items()
    }
    return packed | {"taken_at": at, "accounted_until": at, "problems": [], "extras": extras or {}}
