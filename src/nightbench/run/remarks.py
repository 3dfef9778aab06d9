"""Sentences about a run as a whole, such as which series ended, for its report and the command line."""

from collections.abc import Sequence

from nightbench.run.folder import RunFolder


def write_remarks(folder: RunFolder, topic: str, remarks: Sequence[str]) -> None:
    """Replaces those of the same topic, so a step that runs again says nothing twice."""
    folder.write_json(f"remarks/{topic}.json", list(remarks))


def read_remarks(folder: RunFolder) -> list[str]:
    names = [name for name in folder.names("remarks") if name.endswith(".json")]
    return [remark for name in names for remark in folder.read_json(f"remarks/{name}")]
