"""What an import changed or left out, in one sentence for each kind however often it happened."""

_MOST_NAMED = 3


class Notes:
    def __init__(self) -> None:
        self._examples: dict[str, dict[str, None]] = {}

    def add(self, sentence: str, example: str = "") -> None:
        """`sentence` has no full stop, since the examples follow it."""
        self._examples.setdefault(sentence, {})[example] = None

    def sentences(self) -> list[str]:
        return [_sentence(start, list(filter(None, examples))) for start, examples in self._examples.items()]


def _sentence(start: str, examples: list[str]) -> str:
    if not examples:
        return f"{start}."
    more = f"; and {len(examples) - _MOST_NAMED:,} more" if len(examples) > _MOST_NAMED else ""
    return f"{start}: {'; '.join(examples[:_MOST_NAMED])}{more}."
