import json

from nightbench.suite.schema import json_schema


def command() -> None:
    """Print the suite file's JSON Schema, for editors."""
    print(json.dumps(json_schema(), indent=1))
