"""What a back end is given by `nightbench check`, and how it answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from nightbench.agent.plan import Json, Plan
from nightbench.agent.reasons import Reason
from nightbench.errors import TargetError


@dataclass(frozen=True)
class Check:
    check: str
    ok: bool | None
    """None if it could not be tried."""
    detail: str


_CHECKS = TypeAdapter(list[Check])


@dataclass(frozen=True)
class Needs:
    """What a run would need of one site."""

    plan_for: Callable[[Mapping[str, Json]], Plan] | None
    """Its first round, given a scheduler's nodes. None for a host that is only sampled."""
    files: Mapping[str, Mapping[str, str | None]]
    """For each folder of the bundle, its files: None if one may not be run, or else any #! line."""
    files_bytes: int
    secrets: Sequence[str]
    """The sources that the target must find by itself."""
    has_containers: bool = False


class Checklist:
    """One site's checks. They are made in order, so an error belongs to the first that has no answer."""

    def __init__(self, planned: Sequence[str], on_answer: Callable[[], None]) -> None:
        self.answers: list[Check] = []
        self._planned, self._on_answer = planned, on_answer

    def add(self, name: str, ok: bool | None, detail: str) -> None:
        self.answers.append(Check(name, ok, detail))
        self._on_answer()

    def add_rows(self, rows: Iterable[object]) -> None:
        """As the agent gives them."""
        try:
            for each in _CHECKS.validate_python(rows):
                self.add(each.check, each.ok, each.detail)
        except ValidationError:
            raise TargetError("the agent gave a damaged answer", Reason.AGENT_ERROR) from None

    def stop(self, detail: str) -> None:
        answered = {each.check for each in self.answers}
        failed, *untried = [name for name in self._planned if name not in answered] or ["login"]
        self.answers.append(Check(failed, False, detail))
        self.answers += [Check(name, None, f"not tried, since the {failed} check failed") for name in untried]


def node_count(nodes: Mapping[str, Json], expected: int) -> Check:
    out = [f"{name} ({node['unusable']})" for name, node in nodes.items() if node.get("unusable")]
    usable = len(nodes) - len(out)
    if usable == expected:
        return Check("nodes", True, f"{usable} are usable")
    said = f"expected {expected} nodes, and found {usable} usable"
    said += f"; not usable: {', '.join(out[:20])}" if out else ""
    return Check("nodes", False, f"{said}; mend them, or write `nodes: {usable}` under the target's expect")
