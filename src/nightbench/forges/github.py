"""GitHub, Enterprise Cloud and Enterprise Server."""

from collections.abc import Iterator

from pydantic import AliasPath, BaseModel, Field

from nightbench.errors import NightbenchError
from nightbench.forges.api import Api, Refused, Unavailable, unless_missing
from nightbench.forges.protocol import Address, Comment, Hash, Status


class _User(BaseModel):
    login: str


class _Viewer(BaseModel):
    login: str | None = Field(None, validation_alias=AliasPath("data", "viewer", "login"))
    error: str | None = Field(None, validation_alias=AliasPath("errors", 0, "type"))


class _Named(BaseModel):
    sha: Hash


class _Pull(BaseModel):
    head: _Named


class _Commit(BaseModel):
    parents: list[_Named] | None


class _Comment(BaseModel):
    id: int
    body: str = ""
    user: _User | None


class GitHub:
    _RIGHTS = "write access to pull requests and commit statuses, and read access to contents"

    def __init__(self, address: Address, token: str) -> None:
        self.api = Api(self._api_url(address), token, self._RIGHTS)
        self._repository = f"repos/{address.repository}"
        self._pull = f"{self._repository}/pulls/{address.number}"
        self._comments = f"{self._repository}/issues/{address.number}/comments"
        self._graphql = "../graphql" if self._api_url(address).endswith("/api/v3") else "graphql"

    @staticmethod
    def _api_url(address: Address) -> str:
        host = address.origin.partition("://")[2]
        if host in ("github.com", "www.github.com") or host.endswith(".ghe.com"):
            return f"https://api.{host.removeprefix('www.')}"
        return f"{address.origin}{address.root}/api/v3"

    def head(self) -> str:
        return self.api.get(self._pull, _Pull).head.sha

    def commits(self) -> Iterator[str]:
        return (each.sha for each in self.api.pages(f"{self._pull}/commits", _Named))

    def parents(self, commit: str) -> list[str]:
        with unless_missing():
            found = self.api.get(f"{self._repository}/git/commits/{commit}", _Commit)
            return [each.sha for each in found.parents or ()]
        return []

    def own_comments(self) -> list[Comment]:
        login = self._login()
        listed = self.api.pages(self._comments, _Comment)
        return [Comment(each.id, each.body) for each in listed if each.user and each.user.login == login]

    def _user(self) -> str:
        return self.api.get("user", _User).login

    def _login(self) -> str:
        try:
            return self._user()
        except Refused as error:
            if error.status != 403:
                raise
        # The token of an app, such as Actions, has no user. GraphQL names its bot.
        answer = self.api.send("POST", self._graphql, json={"query": "{ viewer { login } }"})
        viewer = self.api.read(answer, _Viewer)
        if viewer.login:
            return viewer.login
        if viewer.error == "RATE_LIMITED":
            raise Unavailable("the forge limits requests to its GraphQL API")
        raise NightbenchError(
            "GitHub does not say whose token this is; use that of Actions, an app or a user"
        )

    def add_comment(self, body: str) -> None:
        self.api.send("POST", self._comments, json={"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.send("PATCH", f"{self._repository}/issues/comments/{comment.id}", json={"body": body})

    def remove_comment(self, comment: Comment) -> None:
        self.api.send("DELETE", f"{self._repository}/issues/comments/{comment.id}")

    def set_status(self, commit: str, status: Status) -> None:
        fields = {"context": status.context, "state": status.state, "description": status.description}
        fields |= {"target_url": status.link} if status.link else {}
        self.api.send("POST", f"{self._repository}/statuses/{commit}", json=fields)
