"""The answer to one check."""

from typing import Dict, Iterable, List, Optional, Sequence, Tuple

from ..plan import Json

_MOST_NAMED = 5
# Whether it is fine, or None if that could not be tried; and the words for it.
Part = Tuple[Optional[bool], str]


def row(check: str, parts: Iterable[Part], remedy: str = "") -> Json:
    """As good as its worst part. Where a part fails, only those that fail are told, and then the `remedy`."""
    distinct = dict.fromkeys(parts)
    failed, untried, fine = ([text for ok, text in distinct if ok is kind] for kind in (False, None, True))
    ok = False if failed else None if untried else True
    told = some(failed or untried + fine, ". ", 20)
    return {"check": check, "ok": ok, "detail": told + ". " + remedy if failed and remedy else told}


def some(names: Sequence[str], separator: str = ", ", most: int = _MOST_NAMED) -> str:
    rest: List[str] = ["and {} more".format(len(names) - most)] if len(names) > most else []
    return separator.join([*names[:most], *rest])


def by_outcome(outcomes: Iterable[Tuple[str, Part]]) -> List[Part]:
    """One part for each outcome, after the names of all that had it."""
    names: Dict[Part, Dict[str, None]] = {}
    for name, part in outcomes:
        names.setdefault(part, {})[name] = None
    return [(ok, "{}: {}".format(some(list(those)), text)) for (ok, text), those in names.items()]
