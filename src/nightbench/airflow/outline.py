"""What shapes a suite's DAG. The last good one is kept, so that a typo saved during a run removes no task."""

import hashlib
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nightbench import locations
from nightbench.run.folder import RunFolder
from nightbench.suite.cases import Suite


@dataclass(frozen=True)
class Outline:
    name: str
    schedule: str | None = None
    timezone: str = "UTC"
    backends: dict[str, str] = field(default_factory=dict)
    """Of each target that has cases."""


def outline_of(suite: Suite) -> Outline:
    settings, used = suite.settings, {case.target for case in suite.cases}
    backends: dict[str, str] = {
        name: target.backend for name, target in settings.targets.items() if name in used
    }
    return Outline(settings.name, settings.schedule, settings.timezone, backends)


def _memory(file: Path) -> str:
    # Only the path's end: a worker may have the project in another folder than the DAG processor.
    return f".outlines/{hashlib.sha256(bytes(Path(*file.absolute().parts[-3:]))).hexdigest()[:16]}.json"


def remember_outline(file: Path, suite: Suite) -> None:
    RunFolder(locations.runs_url()).write_json(_memory(file), asdict(outline_of(suite)))


def last_outline(file: Path) -> Outline:
    """For a file that is broken now: as it last ran, or else just its name."""
    try:
        return Outline(**RunFolder(locations.runs_url()).read_json(_memory(file)))
    except Exception:  # whatever the store raises, the other suites' DAGs must still load
        return Outline(_guessed_name(file))


def _guessed_name(file: Path) -> str:
    try:
        with file.open(errors="replace") as text:
            named = re.search(
                r"""^name:\s*["']?(\w[\w.-]{0,99})["']?\s*(#.*)?$""", text.read(100_000), re.M | re.A
            )
    except OSError:
        named = None
    return re.sub(r"\.\.+", ".", named[1]) if named else name_from_file(file)


def name_from_file(file: Path) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", file.stem)[:100]
