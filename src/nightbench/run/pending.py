"""The runs of each DAG that are not in Postgres yet. Kept beside the run folders, since Postgres may be down."""

from nightbench import locations
from nightbench.run.folder import RunFolder
from nightbench.run.record import RunInfo
from nightbench.suite.identity import slug


def _folder(info: RunInfo) -> RunFolder:
    return RunFolder(locations.runs_url()).child(f".pending/{slug(info.dag_id or '')}")


def mark(info: RunInfo) -> None:
    _folder(info).write(info.run_id, "")


def settle(info: RunInfo, run_id: str | None = None) -> None:
    _folder(info).remove(run_id or info.run_id)


def is_pending(info: RunInfo) -> bool:
    return _folder(info).exists(info.run_id)


def others(info: RunInfo) -> list[str]:
    """The ids of this DAG's other pending runs, oldest first."""
    return [name for name in _folder(info).names() if name != info.run_id and not name.endswith(".part")]
