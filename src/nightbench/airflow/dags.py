"""A DAG for each suite file."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, get_parsing_context
from airflow.sdk.definitions.param import ParamsDict

from nightbench.airflow.bisect import bisect_dag
from nightbench.airflow.gate import gate_dag_of
from nightbench.airflow.group import add_tasks, show_error
from nightbench.airflow.operators import PrepareOperator
from nightbench.airflow.outline import Outline, last_outline, name_from_file, outline_of
from nightbench.airflow.params import params_of
from nightbench.errors import SuiteError
from nightbench.run.gates import GATE_DAG_ID
from nightbench.suite.cases import Suite
from nightbench.suite.loader import load_suite, suite_files
from nightbench.suite.verdicts import BISECT_DAG_ID


def suite_dag(suite: str | Path, **dag_arguments: Any) -> DAG:
    """The DAG of one suite file. A broken file gives a DAG, tagged `invalid`, that shows its error and fails.

    `notifiers` is a list of Airflow notifiers for regressions and recoveries. Other arguments are the DAG's.
    """
    file = Path(suite).absolute()
    return _dag(file, _loaded(file), dag_arguments)


def suite_dags(folder: str | Path, **dag_arguments: Any) -> list[DAG]:
    """A DAG for each YAML file in `folder`, and an unscheduled one for each that `nightbench run` has linked.

    The arguments are those of `suite_dag`. If a suite has a source, the DAGs that gate and bisect come last.
    """
    own = suite_files(Path(folder).absolute())
    linked = linked_suites()
    wanted = get_parsing_context().dag_id
    if wanted == BISECT_DAG_ID:
        return [bisect_dag(**_shared(dag_arguments))]
    if wanted == GATE_DAG_ID:
        return [_gating(_named_dags([*own, *linked], linked, dag_arguments), dag_arguments)]
    if wanted:
        # Every task parses this file again, and needs only its own DAG.
        likely = [file for file in (*own, *linked) if wanted in file.read_text(errors="replace")]
        for dag in _named_dags(likely, linked, dag_arguments):
            if dag.dag_id == wanted and "invalid" not in dag.tags:
                return [_registered(dag)]
    dags = [_registered(dag) for dag in _named_dags([*own, *linked], linked, dag_arguments)]
    if any("ref" in dag.params for dag in dags):
        dags += [_gating(dags, dag_arguments), bisect_dag(**_shared(dag_arguments))]
    return dags


def linked_suites() -> list[Path]:
    return suite_files(Path(os.environ["NIGHTBENCH_SUITES"])) if os.environ.get("NIGHTBENCH_SUITES") else []


def _gating(dags: Iterable[DAG], dag_arguments: dict[str, Any]) -> DAG:
    files = {
        dag.dag_id: task.suite
        for dag in dags
        for task in dag.tasks
        if isinstance(task, PrepareOperator) and not task.refusal
    }
    return gate_dag_of(files, _shared(dag_arguments))


def _shared(dag_arguments: dict[str, Any]) -> dict[str, Any]:
    return {key: dag_arguments[key] for key in ("default_args", "tags") if key in dag_arguments}


def _registered(dag: DAG) -> DAG:
    dag.auto_register = True
    with dag:
        return dag


def _named_dags(files: list[Path], linked: list[Path], dag_arguments: dict[str, Any]) -> Iterator[DAG]:
    loaded = {file: _loaded(file) for file in files}

    def rank(file: Path) -> int:
        """Who keeps a name that two files want: a nightly suite, then what `run` was last asked for."""
        suite = loaded[file]
        if isinstance(suite, SuiteError):
            return 3
        return 1 if file in linked else 0 if suite.settings.schedule else 2

    taken: dict[str, Path] = {}
    for file in sorted(files, key=rank):
        suite = loaded[file]
        outline = last_outline(file) if isinstance(suite, SuiteError) else outline_of(suite)
        if outline.name in taken:
            if file in linked or taken[outline.name] in linked:
                continue
            if isinstance(suite, Suite):
                suite = SuiteError(
                    f'{file}: name: "{suite.name}" is already the name of {taken[suite.name].name}; rename one'
                )
            outline = Outline(f"{outline.name}.{name_from_file(file)}{file.suffix}")
        taken[outline.name] = file
        outline = replace(outline, schedule=None) if file in linked else outline
        yield _dag(file, suite, {"auto_register": False, **dag_arguments}, outline)


def _loaded(file: Path) -> Suite | SuiteError:
    try:
        return load_suite(file)
    except SuiteError as error:
        return error
    except Exception as error:  # a DAG file that raises disables every DAG in it
        return SuiteError(f"{file}: could not be loaded: {error!r}")


def _dag(
    file: Path, suite: Suite | SuiteError, dag_arguments: dict[str, Any], outline: Outline | None = None
) -> DAG:
    if isinstance(suite, SuiteError):
        outline = outline or last_outline(file)
        doc = "\n".join(
            [
                "This suite file is broken, so its runs fail.\n",
                *(f"    {line}" for line in str(suite).splitlines()),
            ]
        )
        described: dict[str, Any] = {
            "description": str(suite)[:1000],
            "doc_md": doc,
            "tags": ["nightbench", "invalid"],
        }
    else:
        outline = outline or outline_of(suite)
        doc = f"{len(suite.cases)} cases from the suite file\n\n    {file.resolve()}\n\n"
        doc += f"with the checksum `{suite.checksum()}`."
        described = {
            "description": suite.settings.description,
            "doc_md": doc,
            "tags": ["nightbench"],
            "params": params_of(suite),
        }
    schedule = CronTriggerTimetable(outline.schedule, timezone=outline.timezone) if outline.schedule else None
    # With no schedule there is nothing to pause, and a paused DAG would hold a manual run back.
    settings = {
        "schedule": schedule,
        "catchup": False,
        "max_active_runs": 1,
        # With a versioned bundle, a cleared run would otherwise be given the suite file that it had at first.
        "rerun_with_latest_version": True,
        "is_paused_upon_creation": None if schedule else False,
    }
    tags = {"tags": [*described["tags"], *dag_arguments.get("tags", ())]}
    arguments: dict[str, Any] = settings | described | dag_arguments | tags
    notifiers = arguments.pop("notifiers", ())
    with DAG(outline.name, **arguments) as dag:
        prepare, _ = add_tasks(file, outline, notifiers=notifiers)
    # A task sees its DAG's params anyway, and validating a copy for each was most of a parse.
    for task in dag.tasks:
        task.params = ParamsDict()
    if isinstance(suite, SuiteError):
        prepare.refusal = str(suite)
        show_error(prepare, suite)
    return dag
