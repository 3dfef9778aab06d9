"""The JSON Schema that editors use to complete and check a suite file."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from nightbench.suite.model import SuiteFile
from nightbench.suite.section import Section
from nightbench.suite.values import listed

_REFERENCE = {"type": "string", "pattern": r"^\$[A-Za-z_][A-Za-z0-9_]*$"}


class _AsTyped(GenerateJsonSchema):
    """Allows what the loader allows: `$name` for any number or switch, and one item for a list."""

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _REFERENCE]}

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _REFERENCE]}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), _REFERENCE]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        made = super().function_before_schema(schema)
        return {"anyOf": [made, made["items"]]} if schema["function"]["function"] is listed else made

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """pydantic can take descriptions from docstrings too, but it reads the source at every import."""
        made, model = super().model_schema(schema), schema["cls"]
        described: dict[str, str] = {}
        for base in reversed(model.__mro__):
            described |= _docstrings(base) if issubclass(base, Section) else {}
        for name, field in model.model_fields.items():
            if described.get(name) and (key := made["properties"].get(field.alias or name)) is not None:
                key.setdefault("description", described[name])
        return made

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def _docstrings(section: type) -> dict[str, str]:
    """Of each field that the class itself declares; empty where it has none."""
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(section))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for pair in pairwise([*definition.body, None]):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
            case ast.AnnAssign(target=ast.Name(name)), _:
                found[name] = ""
    return found


def json_schema() -> dict[str, Any]:
    schema = SuiteFile.model_json_schema(schema_generator=_AsTyped)
    return {"$schema": _AsTyped.schema_dialect, **schema, "patternProperties": {"^x-": {}}}
