"""What nightbench asks of a forge about one pull request."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import StringConstraints

from nightbench.forges.api import Api

COMMIT = r"[0-9a-f]{40}|[0-9a-f]{64}"
Hash = Annotated[str, StringConstraints(pattern=f"^(?:{COMMIT})$")]
State = Literal["pending", "success", "failure", "error"]


@dataclass(frozen=True)
class Address:
    origin: str
    """Scheme, host, and port unless it is the usual one."""
    root: str
    """The forge's own path, if it is not at the top of its host."""
    repository: str
    number: int


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


@dataclass(frozen=True)
class Status:
    context: str
    state: State
    description: str
    link: str | None


class Forge(Protocol):
    api: Api

    def head(self) -> str:
        """The commit that the pull request shows."""

    def commits(self) -> Iterable[str]:
        """All that the pull request adds."""

    def parents(self, commit: str) -> list[str]:
        """Empty for a commit that the forge does not have."""

    def own_comments(self) -> list[Comment]:
        """Those of the token's user, oldest first."""

    def add_comment(self, body: str) -> None: ...

    def edit_comment(self, comment: Comment, body: str) -> None: ...

    def remove_comment(self, comment: Comment) -> None: ...

    def set_status(self, commit: str, status: Status) -> None: ...
