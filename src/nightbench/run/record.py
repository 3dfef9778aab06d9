"""A run: who started it, with what choices, and its snapshot of the suite."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import TypeAdapter

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.suite.cases import Selection, Suite, corrected, select
from nightbench.suite.loader import restore_suite

FORMAT = 1
RUN_FILE = "run.json"
BISECTIONS_FOLDER = ".bisections"
ANSWER_FILE = "answer.json"
SUITE_FILE = "snapshot/suite.yaml"
INPUTS_FILE = "snapshot/inputs.json"
CORRECTIONS_FILE = "snapshot/corrections.json"
AGENT_FILE = "snapshot/agent.pyz"
BUNDLE_FILE = "snapshot/files.tar.gz"
# Written last, so a snapshot that has it is whole. Names each list of `files` by a hash of their content.
MANIFEST_FILE = "snapshot/manifest.json"


def source_file(revision: str) -> str:
    """A gzipped tar of that commit's tree, below `sources/REVISION/`."""
    return f"snapshot/sources/{revision}.tar.gz"


@dataclass(frozen=True)
class RunInfo:
    run_id: str
    suite: str
    started_at: datetime
    trigger: Literal["scheduled", "manual", "try", "import"]
    origin: str = ""
    """The suite file's path."""
    selection: Selection = field(default_factory=Selection)
    """Its `variables` hold only those that differ from the suite's defaults."""
    dag_id: str | None = None
    dag_run_id: str | None = None
    owner: str = ""
    """Tells this run from another that wants the same id."""
    url: str | None = None
    """Its page in Airflow."""
    build: str | None = None
    note: str | None = None
    revision: str | None = None
    baseline: bool = True
    """False for an experiment, whose points stay out of the baseline."""
    format: int = FORMAT

    def to_json(self) -> bytes:
        return _INFO.dump_json(self, indent=1)


_INFO = TypeAdapter(RunInfo)


class Run:
    """Everything after `prepare` works from this, never from the suite file, which may have changed since."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        try:
            self.info = _INFO.validate_json(folder.read(RUN_FILE))
        except FileNotFoundError:
            raise NightbenchError(
                f"{folder.url} is not a run folder; check the run's id, and that NIGHTBENCH_RUNS names "
                "the same place for every worker and the triggerer"
            ) from None
        if self.info.format > FORMAT:
            raise NightbenchError(f"{folder.url} was written by a later nightbench; upgrade to read it")

    @classmethod
    def by_id(cls, run_id: str) -> "Run":
        return cls(RunFolder(locations.runs_url()).child(run_id))

    @classmethod
    def named(cls, given: str) -> "Run":
        """By its id, or by the path or URL of its folder."""
        return cls(RunFolder(given)) if "/" in given or os.path.isdir(given or ".") else cls.by_id(given)

    @cached_property
    def whole_suite(self) -> Suite:
        text, inputs = self.folder.read(SUITE_FILE).decode(), self.folder.read_json(INPUTS_FILE)
        suite = restore_suite(text, self.folder.address(SUITE_FILE), inputs, self.info.selection.variables)
        for correction in self.folder.read_json(CORRECTIONS_FILE) or ():
            later = restore_suite(correction["text"], "", correction["inputs"], self.info.selection.variables)
            suite = corrected(suite, later, correction["keys"])
        return suite

    def correct(self, later: Suite, keys: Sequence[str]) -> "Run":
        """This run, to be read from now on with these benchmark keys of a later version of its suite."""
        if corrected(self.whole_suite, later, keys) == self.whole_suite:
            return self
        correction = {"text": later.text, "inputs": dict(later.inputs), "keys": list(keys)}
        self.folder.write_json(
            CORRECTIONS_FILE, [*(self.folder.read_json(CORRECTIONS_FILE) or ()), correction]
        )
        return Run(self.folder)

    @cached_property
    def suite(self) -> Suite:
        """With the cases that this run chose."""
        return select(self.whole_suite, self.info.selection)

    def targets(self) -> list[str]:
        """Those that have cases in this run."""
        return list(dict.fromkeys(case.target for case in self.suite.cases))

    @cached_property
    def _manifest(self) -> dict[tuple[str, ...], str]:
        return {tuple(files): digest for files, digest in self.folder.read_json(MANIFEST_FILE)}

    def files_digest(self, files: tuple[str, ...]) -> str | None:
        return self._manifest[files] if files else None
