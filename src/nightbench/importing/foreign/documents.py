"""JSON that another tool wrote, with its times."""

import json
import time
from datetime import UTC, datetime

from nightbench.errors import ReadError
from nightbench.readers.documents import Record, record, storable
from nightbench.tabular.numbers import number
from nightbench.tabular.text import quote

_YEAR_1980_S = 315_532_800
_TWO_DAYS_S = 172_800


def document_in(text: str) -> Record:
    """Unlike an export, it may hold NaN."""
    try:
        return record(json.loads(storable(text)))
    except json.JSONDecodeError as error:
        near = quote(error.doc[max(0, error.pos - 30) : error.pos + 30])
        raise ReadError(
            f"line {error.lineno}: the JSON is broken or cut short near {near}; restore the file from its history"
        ) from None
    except (ValueError, RecursionError):
        raise ReadError("the JSON is nested too deeply, or holds a number too long to read") from None


def moment_of(milliseconds: object, where: str) -> datetime:
    seconds = (number(milliseconds) or 0) / 1000
    if not _YEAR_1980_S <= seconds <= time.time() + _TWO_DAYS_S:
        raise ReadError(
            f"{where} is {quote(json.dumps(milliseconds), 60)}, which is no time between 1980 and today; "
            "write it in milliseconds since 1970"
        )
    return datetime.fromtimestamp(seconds, UTC)
