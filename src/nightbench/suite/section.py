"""The base of every mapping in a suite file, and pydantic's errors in a user's words."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from nightbench.errors import SuiteError
from nightbench.suite.document import Document
from nightbench.suite.values import suggestion

T = TypeVar("T")

# Gives the text of a file named relative to the suite file. Validators find it in their context.
ReadInput = Callable[[str], str]

_EXPECTED = {
    "string_type": "a single value; quote it if it starts with [ or {",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number, with a decimal point and no unit",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "tuple_type": "a list, such as [a, b]",
    "dict_type": "keys and values, such as {name: value}",
    "model_type": "keys and values, such as {name: value}",
    "model_attributes_type": "keys and values, such as {name: value}",
}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given == "" else given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                raise at_key(key, f'unknown key "{key}"; {suggestion(key, known)}')
        # A key with nothing after it, as when its entries are commented out, has its default.
        return {key: value for key, value in given.items() if value != ""}


def at_key(key: str, message: str) -> PydanticCustomError:
    """An error, raised while validating a section, that points at the line of one of its keys."""
    return PydanticCustomError("at_key", "{message}", {"key": key, "message": message})


def validated(validate: Callable[[], T], document: Document, path: Sequence[str | int]) -> T:
    try:
        return validate()
    except ValidationError as error:
        found = [_explain(details, document, path) for details in error.errors(include_url=False)[:10]]
        raise SuiteError("\n".join(dict.fromkeys(map(str, found)))) from None


def _explain(details: ErrorDetails, document: Document, base: Sequence[str | int]) -> SuiteError:
    path, kind, context, given = (
        [*base, *details["loc"]],
        details["type"],
        details.get("ctx", {}),
        details["input"],
    )
    if kind == "at_key":
        return document.error(path, context["message"], context["key"])
    if kind == "missing":
        return document.error(path[:-1], f'"{path[-1]}" is missing; add it')
    if kind in ("union_tag_invalid", "union_tag_not_found"):
        key = context["discriminator"].strip("'")
        if "tag" not in context:
            return document.error(path, f'"{key}" is missing; add one such as {key}: ssh')
        hint = suggestion(context["tag"], _quoted(context["expected_tags"]))
        return document.error(path, f'unknown {key} "{context["tag"]}"; {hint}', key)
    if kind == "literal_error":
        return document.error(
            path, f'unknown value "{given}"; {suggestion(str(given), _quoted(context["expected"]))}'
        )
    if kind == "too_short":
        return document.error(path, "is empty; give at least one entry")
    if kind in _EXPECTED:
        shown = (
            f'"{given[:60]}"'
            if isinstance(given, str)
            else "a list"
            if isinstance(given, list)
            else "a mapping"
        )
        return document.error(path, f"found {shown}, but expected {_EXPECTED[kind]}")
    return document.error(path, details["msg"].removeprefix("Value error, ").replace("Input should", "must"))


def _quoted(text: str) -> list[str]:
    return text.split("'")[1::2]
