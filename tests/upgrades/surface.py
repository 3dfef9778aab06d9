"""Everything that a user's program can be written against, as lines of text."""

import ast
import contextlib
import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg2
import typer.main
from pydantic import TypeAdapter

from nightbench.cli.main import _application, command_modules
from nightbench.readers import formats
from nightbench.store.migrations import migrate

# What the user must give. Unlike every other line, such a one may go, and none may be added to a released name.
REQUIRES = " requires "
_PACKAGES = ("nightbench", "nightbench.airflow")
# Airflow stores this path while a task is deferred, so it has to outlast an upgrade.
_TRIGGER = ("nightbench.airflow.trigger", "RoundTrigger")
_SUITE = """name: suite
variables: {model: small}
source: {git: .}
targets:
  here: {backend: local}
  rig: {backend: ssh, connection: rig}
  hpc: {backend: slurm}
  pods: {backend: kubernetes, namespace: bench, image: bench}
benchmarks:
  gemm: {command: "true"}
"""


def commands():
    for name in command_modules():
        command = typer.main.get_command(_application([name])).commands[name]
        yield f"command {name}"
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            spellings = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
            for spelling in spellings:
                many = " repeated" if each.multiple or each.nargs == -1 else ""
                takes = "switch" if getattr(each, "is_flag", False) else "value"
                yield f"command {name} {spelling} {takes}{many}"
                yield from (f"command {name} {spelling} = {c}" for c in _choices(each))
                if each.required:
                    yield f"command {name}{REQUIRES}{spelling}"
                elif each.default:
                    yield f"command {name} {spelling} default {each.default}"
    yield from (f"format {name}" for name in formats())


def _choices(parameter):
    described = json.dumps(TypeAdapter(parameter.type_descriptor.annotation).json_schema())
    return [each for listed in re.findall(r'"enum": (\[.*?\])', described) for each in json.loads(listed)]


def suite_keys():
    schema = json.loads(subprocess.check_output([sys.executable, "-m", "nightbench", "schema"]))

    def walk(node, path):
        if not isinstance(node, dict):
            return
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]] | node
        if backend := node.get("properties", {}).get("backend", {}).get("const"):
            path += f"({backend})"
        yield f"suite {path}"
        yield from (f"suite {path} = {each}" for each in node.get("enum", ()))
        yield from (f"suite {path}{REQUIRES}{key}" for key in node.get("required", ()))
        if isinstance(node.get("default"), str | int | float):
            yield f"suite {path} default {json.dumps(node['default'])}"
        for key, child in node.get("properties", {}).items():
            yield from walk(child, f"{path}.{key}")
        for child in (node.get("additionalProperties"), *node.get("patternProperties", {}).values()):
            yield from walk(child, f"{path}.*")
        for child in (node.get("items"), *node.get("anyOf", ()), *node.get("oneOf", ())):
            yield from walk(child, path)

    return walk(schema, "$")


def imports_in(project):
    """What the files that `init` copied there import from nightbench."""
    for file in (*project.glob("dags/*.py"), *project.glob("plugins/*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "nightbench":
                yield from ((node.module, each.name) for each in node.names)


def python_names(imported):
    exported = [(package, name) for package in _PACKAGES for name in importlib.import_module(package).__all__]
    for module, name in (*exported, *imported, _TRIGGER):
        found, path = getattr(importlib.import_module(module), name), f"python {module}.{name}"
        yield path
        if not inspect.isclass(found):
            yield from _arguments(found, path)
            continue
        for base in found.__mro__[1:]:
            if base.__name__ in dict(map(reversed, exported)) or not _is_ours(base):
                yield f"{path} is a {base.__name__}"
                if not _is_ours(base):
                    break
        yield from _members(found, path)


def _is_ours(kind):
    return kind.__module__.startswith("nightbench")


def _members(kind, path):
    ours = list(filter(_is_ours, kind.__mro__))
    names = {name for base in ours for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    yield from (f"{path}.{name}" for name in names if not name.startswith(("_", "model_")))
    # An operator hands its other keywords to its base.
    constructors = [base.__init__ for base in ours if "__init__" in vars(base)]
    if hasattr(kind, "model_fields"):
        yield from _arguments(kind, path)
    for constructor in constructors:
        yield from _arguments(constructor, path)


def _arguments(function, path):
    taken = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(taken, 1):
        if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            yield f"{path} takes {each.kind.description}"
            continue
        yield f"{path} takes {each.name}" + (
            "" if each.kind is each.KEYWORD_ONLY else f" as argument {place}"
        )
        if each.default is each.empty:
            yield f"{path}{REQUIRES}{each.name}"


def tasks():
    from airflow.sdk import DAG

    from nightbench.airflow import SuiteTaskGroup, suite_dags
    from nightbench.airflow.cluster_history import cluster_history_dag

    with tempfile.TemporaryDirectory() as name:
        suite, clusters = Path(name, "suite.yaml"), Path(name, "clusters.txt")
        suite.write_text(_SUITE)
        clusters.write_text("clusters: {hpc: {}}")
        with DAG("own") as own:
            SuiteTaskGroup(suite)
        dags = [*suite_dags(name), cluster_history_dag(clusters), own]
    for dag in dags:
        assert "invalid" not in dag.tags, dag.doc_md
        yield from (f"dag {dag.dag_id} task {task.task_id} {type(task).__name__}" for task in dag.tasks)
        yield from (f"dag {dag.dag_id} param {name}" for name in dag.params)


def routes():
    from nightbench.airflow.links import external_views
    from nightbench.airflow.ui import fastapi_apps

    for mounted in fastapi_apps():
        for path, methods in mounted["app"].openapi()["paths"].items():
            for method, operation in methods.items():
                route = f"route {method.upper()} {mounted['url_prefix']}{path}"
                yield route
                for each in (each for each in operation.get("parameters", ()) if each["in"] == "query"):
                    yield f"{route} takes {each['name']}"
                    if each["required"]:
                        yield f"{route}{REQUIRES}{each['name']}"
    yield from (f"tab {view['destination']} {view['url_route']}" for view in external_views())


def views(url):
    with contextlib.closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        migrate(connection)
        cursor.execute(
            "SELECT table_name, ordinal_position, column_name, udt_name FROM information_schema.columns "
            "WHERE table_schema = 'nightbench'"
        )
        return [f"view {view} {place:02} {column} {kind}" for view, place, column, kind in cursor.fetchall()]


def surface(url, projects):
    imported = [each for project in projects for each in imports_in(project)]
    return sorted({*commands(), *suite_keys(), *python_names(imported), *tasks(), *routes(), *views(url)})


def broken(released, present):
    """The lines that keep a program written against `released` from working."""
    lost = {line for line in released if REQUIRES not in line} - set(present)
    demanded = {line for line in present if REQUIRES in line} - set(released)
    names = set(released)
    return sorted([*lost, *(line for line in demanded if line.partition(REQUIRES)[0] in names)])
