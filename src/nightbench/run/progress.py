"""How far a run is while it goes on."""

from nightbench.run.folder import RunFolder


def write_progress(files: RunFolder, target: str, done: int, total: int) -> None:
    files.write_json(f"rounds/{target}/progress.json", [done, total])


def read_progress(files: RunFolder, target: str) -> tuple[int, int] | None:
    """Cases done, and all cases, of the round that is being watched."""
    recorded = files.read_json(f"rounds/{target}/progress.json")
    return (recorded[0], recorded[1]) if recorded else None
