"""Imports done once, in the process from which Airflow forks its tasks or its parsers.

Importing is most of what a short task costs, and on a loaded machine it is what runs into Airflow's time limit.
"""

import functools
import gc
import importlib
import logging
import os
import sys
from collections.abc import Iterable, Iterator

from nightbench.suite.section import Section

log = logging.getLogger(__name__)

_FOR_PARSING = ("airflow.dag_processing.dagbag", "nightbench.airflow.cluster_history")
_FOR_TASKS = (
    *_FOR_PARSING,
    "airflow.providers.ssh.hooks.ssh",
    "airflow.sdk.execution_time.task_runner",
    "nightbench.actions.pruning",
    "nightbench.airflow.database",
    "nightbench.airflow.notifiers",
    "nightbench.airflow.trigger",
    "nightbench.backends.local",
    "nightbench.backends.slurm",
    "nightbench.backends.ssh",
    "nightbench.report.build",
    "nightbench.steps.aggregate",
    "nightbench.steps.detect",
    "nightbench.steps.judging.confirm",
    "nightbench.steps.judging.judge",
    "nightbench.steps.load",
    "nightbench.steps.mending",
    "nightbench.steps.opening",
    "nightbench.steps.submit",
    # What those import only when they come to need it: pandas, matplotlib and scipy.
    "nightbench.run.tables",
    "nightbench.report.capacity",
    "nightbench.report.trend",
    "scipy.special",
)


def for_tasks() -> None:
    _preload(_FOR_TASKS)


def for_parsing() -> None:
    _preload(_FOR_PARSING)


@functools.cache
def _preload(names: Iterable[str]) -> None:
    for name in names:
        try:
            importlib.import_module(name)
        except Exception:  # The task that needs it fails with the same error, and all others go on.
            log.exception("Could not import %s", name)
    for model in _kinds_of(Section):
        model.model_rebuild()
    # Python seeds its own generator anew in a fork. numpy does not, so every task would draw the same numbers.
    if numpy_random := sys.modules.get("numpy.random"):
        os.register_at_fork(after_in_child=numpy_random.seed)
    # A fork's collector would otherwise walk all these objects, and so copy their memory.
    gc.freeze()
    files = [file for name in _own_modules() if (file := getattr(sys.modules[name], "__file__", None))]
    stamps = {file: _stamp(file) for file in files}
    os.register_at_fork(after_in_child=functools.partial(_forget_if_changed, stamps))


def _kinds_of(model: type[Section]) -> Iterator[type[Section]]:
    """Pydantic would build each one's validator on first use, so anew in every fork."""
    for kind in model.__subclasses__():
        yield kind
        yield from _kinds_of(kind)


def _forget_if_changed(stamps: dict[str, int | None]) -> None:
    """After an update, a fork must not mix the modules of two versions."""
    if any(_stamp(file) != stamp for file, stamp in stamps.items()):
        stamps.clear()
        for name in _own_modules():
            del sys.modules[name]


def _own_modules() -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] == "nightbench"]


def _stamp(file: str) -> int | None:
    try:
        return os.stat(file).st_mtime_ns
    except OSError:
        return None
