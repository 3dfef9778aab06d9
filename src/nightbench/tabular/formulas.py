"""Keeps a spreadsheet from running a CSV cell as a formula."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: str | None) -> str | None:
    """Puts an apostrophe before a cell that starts like a formula. `from_text` takes it off again."""
    return f"'{cell}" if cell and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
