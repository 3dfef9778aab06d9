"""One piece of evidence for a finding."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Cause:
    topic: str
    text: str
    disturbs: bool = False
    """A passing condition, which keeps its night out of the baseline."""
    more: tuple[str, ...] = ()
    """The lines that `text` folds away."""

    def as_json(self) -> dict[str, Any]:
        return {"topic": self.topic, "text": self.text, **({"more": list(self.more)} if self.more else {})}


def cut(text: str, most: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def short(revision: str) -> str:
    return revision[:10]
