"""Checks that span several parts of a suite."""

import graphlib
from pathlib import Path

from nightbench.suite.cases import Case, Suite
from nightbench.suite.container_checks import check_containers
from nightbench.suite.document import Document
from nightbench.suite.matrix import MatrixKeys
from nightbench.suite.model import Settings
from nightbench.suite.searching import reading_of
from nightbench.suite.targets import SshTarget
from nightbench.suite.values import suggestion


def check(suite: Suite, document: Document, *, as_written: bool) -> None:
    by_benchmark: dict[str, list[Case]] = {}
    for case in (case for case in suite.cases if not case.picks_among_cases):
        by_benchmark.setdefault(case.benchmark, []).append(case)
    _check_observed(suite.settings.telemetry.from_, suite.settings, document, ("telemetry", "from"))
    _check_needs(by_benchmark, document)
    for name, cases in by_benchmark.items():
        path = ("benchmarks", name)
        for case in {id(case.spec): case for case in cases}.values():
            _check_observed(case.spec.telemetry.from_, suite.settings, document, (*path, "telemetry", "from"))
            _check_names(case, suite.settings, document)
            _check_search(case, document)
        if as_written:
            _check_limits(cases, document)
        _check_service(cases, document)
    _check_renames(suite, by_benchmark, document)


def never_runs(case: Case, settings: Settings, document: Document) -> str | None:
    """Why the case's back end could never run this combination. Raises if it could run none."""
    try:
        check_containers(case, settings)
        return case.target_spec.objection(case.spec, settings.variables | dict(case.params))
    except ValueError as error:
        raise document.error(("benchmarks", case.benchmark), f'on target "{case.target}": {error}') from None


def check_best(case: Case, matrix: MatrixKeys, settings: Settings, document: Document) -> None:
    if not (best := case.spec.best):
        return
    path, spec = ("benchmarks", case.benchmark, "best"), case.spec
    if not best.search and best.over not in matrix.matrix:
        hint = f"{suggestion(best.over, matrix.matrix)} Or" if matrix.matrix else "list its values there, or"
        raise document.error(
            path, f'"{best.over}" is not in matrix; {hint} add search: {{min: 1, max: 1024}}', "over"
        )
    taken = {*case.params, *settings.variables, *spec.env, *settings.env, *spec.secrets, *settings.secrets}
    if best.search and best.over in taken:
        message = f'the search sets "{best.over}" itself; remove it from matrix, variables and env, or remove search'
        raise document.error(path, message, "over")
    if best.search and spec.service and best.over in spec.service.per:
        raise document.error(path, f'a search runs on one service; remove "{best.over}" from its per', "over")


def _check_search(case: Case, document: Document) -> None:
    try:
        if case.spec.best and case.spec.best.search:
            reading_of(case)
    except ValueError as error:
        raise document.error(("benchmarks", case.benchmark, "best"), str(error), "search") from None


def check_files(suite: Suite, document: Document, folder: Path) -> None:
    for benchmark, files in dict.fromkeys((case.benchmark, case.spec.files) for case in suite.cases):
        names: dict[str, str] = {}
        for index, entry in enumerate(files):
            path, where = folder / entry, ("benchmarks", benchmark, "files", index)
            if not path.exists():
                hint = (
                    suggestion(path.name, [p.name for p in path.parent.iterdir()])
                    if path.parent.is_dir()
                    else ""
                )
                raise document.error(
                    where, f'"{entry}" does not exist beside the suite file; {hint or "check the path"}'
                )
            if names.setdefault(path.resolve().name, entry) != entry:
                raise document.error(
                    where,
                    f'"{entry}" has the same name as "{names[path.resolve().name]}"; list their folders',
                )


def _check_observed(name: str | None, settings: Settings, document: Document, path: tuple[str, ...]) -> None:
    over_ssh = [key for key, target in settings.targets.items() if isinstance(target, SshTarget)]
    if name is not None and name not in over_ssh:
        raise document.error(path, f'"{name}" is not an ssh target; {suggestion(name, over_ssh)}')


def _check_needs(by_benchmark: dict[str, list[Case]], document: Document) -> None:
    graph = {
        name: {need for case in cases for need in case.spec.needs} for name, cases in by_benchmark.items()
    }
    for name, needs in graph.items():
        for need in needs - graph.keys():
            raise document.error(
                ("benchmarks", name, "needs"), f'unknown benchmark "{need}"; {suggestion(need, graph)}'
            )
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        raise document.error(
            ("benchmarks", circle[0], "needs"), f"{' needs '.join(circle)}; break the circle"
        ) from None


def _check_names(case: Case, settings: Settings, document: Document) -> None:
    path, spec = ("benchmarks", case.benchmark), case.spec
    values = {*case.params, *settings.variables}
    for name in values & {*spec.env}:
        if spec.env[name] != (settings.variables | dict(case.params))[name]:
            raise document.error(
                (*path, "env"), f'"{name}" is also a parameter or variable; rename one', name
            )
    for name in {*spec.secrets, *settings.secrets} & {*values, *spec.env, *settings.env}:
        raise document.error(path, f'"{name}" is both a secret and a plain value; remove one')
    for name in spec.defaults.keys() - case.params.keys():
        raise document.error(
            (*path, "defaults"), f'"{name}" is not in matrix; {suggestion(name, case.params)}', name
        )


def _check_limits(cases: list[Case], document: Document) -> None:
    """Labels and GPU models are known only after measuring; `where` on anything else is checked now."""
    known: dict[str, set[str]] = {"target": {case.target for case in cases}}
    for case in cases:
        for name, value in case.params.items():
            known.setdefault(name, set()).add(value)
    for name, metric in cases[0].spec.metrics.items():
        for index, limit in enumerate(metric.limits):
            for key in limit.where.keys() & known.keys():
                for value in set(limit.where[key]) - known[key]:
                    raise document.error(
                        ("benchmarks", cases[0].benchmark, "metrics", name, "limits", index, "where"),
                        f'matches nothing: {key} is never "{value}"; {suggestion(value, sorted(known[key]))}',
                    )


def _check_service(cases: list[Case], document: Document) -> None:
    groups: dict[object, object] = {}
    containers: dict[object, object] = {}
    path = ("benchmarks", cases[0].benchmark, "service", "per")
    for case in cases:
        service = case.spec.service
        if service is None:
            return
        for name in set(service.per) - case.params.keys():
            raise document.error(path, f'"{name}" is not in matrix; {suggestion(name, case.params)}')
        shared = (case.spec.gpus, case.spec.files)
        if groups.setdefault(tuple(case.params[name] for name in service.per), shared) != shared:
            raise document.error(
                path, "cases that share a server differ in gpus or files; add that parameter to per"
            )
        key = (case.target, *(case.params[name] for name in service.per))
        if containers.setdefault(key, case.service_container) != case.service_container:
            raise document.error(
                path, "cases that share a server differ in its container; add that parameter to per"
            )


def _check_renames(suite: Suite, by_benchmark: dict[str, list[Case]], document: Document) -> None:
    renames: list[tuple[tuple[str, ...], tuple[str, ...], list[str]]] = [
        (("was",), suite.settings.was, [suite.name])
    ]
    renames += [
        (("targets", n, "was"), t.was, list(suite.settings.targets))
        for n, t in suite.settings.targets.items()
    ]
    for name, (case, *_) in by_benchmark.items():
        metrics = case.spec.metrics
        renames.append((("benchmarks", name, "was"), case.spec.was, list(by_benchmark)))
        renames += [
            (("benchmarks", name, "metrics", n, "was"), m.was, list(metrics)) for n, m in metrics.items()
        ]
    for path, old_names, in_use in renames:
        for old in set(old_names) & set(in_use):
            raise document.error(
                path, f'"{old}" is still in use, so its history cannot be taken over; remove was'
            )
