"""Opens a run, and takes the snapshot that every later step works from."""

import hashlib
import itertools
import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from nightbench.backends.zipapp import build_agent
from nightbench.errors import SuiteError
from nightbench.run import record
from nightbench.run.executions import storable
from nightbench.run.folder import RunFolder
from nightbench.run.gates import Terms, Version
from nightbench.run.record import Run, RunInfo
from nightbench.run.remarks import write_remarks
from nightbench.steps.bundle import pack_files
from nightbench.steps.credentials import Credentials
from nightbench.steps.secrets import resolve_secrets
from nightbench.steps.sides import check_sides
from nightbench.steps.source import Repository
from nightbench.suite.cases import Selection, Suite, select
from nightbench.suite.loader import load_suite

log = logging.getLogger(__name__)


class PastCommit(NamedTuple):
    """What a backfill measures in place of the suite's ref."""

    revision: str
    tag: str | None
    dated: datetime

    @property
    def name(self) -> str:
        return self.tag or self.revision[:10]


@dataclass(frozen=True)
class Request:
    """Who wants a run, and of what. The same `owner` and `at` always lead to the same run."""

    suite_file: Path
    owner: str
    at: datetime
    trigger: Literal["scheduled", "manual", "try", "gate", "bisect", "backfill"]
    selection: Selection = field(default_factory=Selection)
    build: str | None = None
    note: str | None = None
    dag_id: str | None = None
    dag_run_id: str | None = None
    url: str | None = None
    gate: Terms | None = None
    """Its head takes the place of the selection's ref and variables."""
    past: PastCommit | None = None
    occasion: str = ""


def dag_run_owner(dag_id: str, dag_run_id: str, run_name: str) -> str:
    return json.dumps([dag_id, dag_run_id, run_name])


def run_ids(owner: str, at: datetime) -> Iterator[str]:
    """Suites that start in the same second may want the same id, so there is always a next one."""
    for turn in itertools.count():
        yield f"{at.astimezone(UTC):%Y%m%dT%H%M%SZ}-{hashlib.sha256(f'{owner} {turn}'.encode()).hexdigest()[:4]}"


def find_run(runs: RunFolder, owner: str, at: datetime) -> Run | None:
    for run_id in run_ids(owner, at):
        recorded = runs.read_json(f"{run_id}/{record.RUN_FILE}")
        if recorded is None:
            break
        if recorded["owner"] == owner:
            return Run(runs.child(run_id)) if runs.exists(f"{run_id}/{record.MANIFEST_FILE}") else None
    return None


async def prepare(request: Request, runs: RunFolder, credentials: Credentials, *, nested: bool = True) -> Run:
    """Makes the run's folder inside `runs`, or with `nested=False` in `runs` itself. A second call changes nothing."""
    if nested and (run := find_run(runs, request.owner, request.at)):
        return run
    gate, past, as_written = request.gate, request.past, load_suite(request.suite_file)
    own = Version(request.selection.ref, request.selection.variables, past.revision if past else None)
    asked = gate.head if gate else own
    trees: dict[str, bytes] = {}
    head, whole = _resolved(asked, as_written, request.suite_file, trees)
    source = as_written.settings.source
    selection = replace(
        request.selection,
        variables=head.variables,
        ref=head.ref if source and head.ref != source.ref else None,
    )
    suite = other = select(whole, selection)
    if gate:
        base, other = _resolved(gate.base, as_written, request.suite_file, trees)
        gate, other = replace(gate, base=base, head=head), select(other, selection)
        check_sides(other, suite)
    if not gate or gate.secrets:
        await resolve_secrets(suite, credentials)
    bundle, digests = pack_files(
        replace(suite, cases=suite.cases + other.cases), request.suite_file.resolve().parent
    )
    info = RunInfo(
        run_id="",
        suite=suite.name,
        started_at=datetime.now(UTC),
        trigger=request.trigger,
        origin=str(request.suite_file.absolute()),
        selection=selection,
        dag_id=request.dag_id,
        dag_run_id=request.dag_run_id,
        owner=request.owner,
        url=request.url,
        build=storable(request.build) if request.build else None,
        note=storable(request.note) if request.note else None,
        revision=head.revision,
        baseline=not (gate or selection.variables or selection.ref),
        gate=gate,
        occasion=request.occasion,
    )
    if past:
        info = replace(info, started_at=past.dated, build=past.name, revision_tag=past.tag)
    elif source and head.revision:
        info = replace(info, revision_tag=Repository(source.git, request.suite_file).tag_of(head.revision))
    folder = claim(runs, info, request.at, nested)
    folder.write_all(trees)
    run = Run(folder)
    write_snapshot(run, whole, bundle, digests)
    run.whole_suite, run.suite = whole, suite
    return run


def write_snapshot(run: Run, whole: Suite, bundle: bytes, digests: Mapping[tuple[str, ...], str]) -> None:
    contents: dict[str, bytes | str] = {
        record.SUITE_FILE: whole.text,
        record.INPUTS_FILE: json.dumps(dict(whole.inputs)),
        record.AGENT_FILE: build_agent(),
        record.BUNDLE_FILE: bundle,
    }
    run.folder.write_all({run.file(name): content for name, content in contents.items()})
    for warning in whole.warnings:
        log.warning("%s", warning)
    if whole.warnings or run.info.snapshot > 1:
        write_remarks(run.folder, "suite", [f"Warning: {each}" for each in whole.warnings])
    run.folder.write_json(run.file(record.MANIFEST_FILE), list(digests.items()))


def _resolved(
    asked: Version, as_written: Suite, file: Path, trees: dict[str, bytes]
) -> tuple[Version, Suite]:
    """With its commit, whose tree it adds to `trees`, and only the variables that differ from the defaults."""
    defaults = as_written.settings.variables
    changed = {name: value for name, value in asked.variables.items() if defaults.get(name) != value}
    whole = load_suite(file, changed) if changed else as_written
    revision = asked.revision or revision_of(whole, file, asked.ref)
    if revision and (source := whole.settings.source):
        trees[record.source_file(revision)] = Repository(source.git, file).archive(revision)
    return Version(asked.ref, changed, revision), whole


def revision_of(suite: Suite, file: Path, ref: str | None) -> str | None:
    """The commit that `ref`, or else the suite's own, names now."""
    if source := suite.settings.source:
        return Repository(source.git, file).resolve(ref or source.ref)
    if ref:
        raise SuiteError(f'{suite.name} has no source in which to find the ref "{ref}"; add one, or omit it')
    return None


def claim(runs: RunFolder, info: RunInfo, at: datetime, nested: bool = True) -> RunFolder:
    """Gives `info` an id, and returns its folder."""
    for run_id in run_ids(info.owner, at):
        folder, content = runs.child(run_id) if nested else runs, replace(info, run_id=run_id).to_json()
        if folder.create(record.RUN_FILE, content):
            break
        if not nested or folder.read_json(record.RUN_FILE)["owner"] == info.owner:
            folder.write(record.RUN_FILE, content)  # an earlier try ended before its snapshot was whole
            break
    return folder
