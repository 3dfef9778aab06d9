"""GitLab, where a pull request is a merge request, and a status is a job in a pipeline."""

from collections.abc import Iterator
from urllib.parse import quote

from pydantic import BaseModel

from nightbench.forges.api import Api, Refused, unless_missing
from nightbench.forges.protocol import Address, Comment, Hash, Status

_RIGHTS = "the scope api and the Developer role, for a status also in the project that the branch is in"
_STATES = {"pending": "pending", "success": "success", "failure": "failed", "error": "failed"}


class _User(BaseModel):
    id: int


class _MergeRequest(BaseModel):
    sha: Hash
    project_id: int
    source_project_id: int | None
    source_branch: str


class _Commit(BaseModel):
    id: Hash
    parent_ids: list[Hash] = []


class _Note(BaseModel):
    id: int
    body: str
    author: _User
    system: bool


class _Pipeline(BaseModel):
    id: int
    project_id: int
    sha: Hash
    ref: str


class GitLab:
    def __init__(self, address: Address, token: str) -> None:
        self.api = Api(f"{address.origin}{address.root}/api/v4", token, _RIGHTS)
        self._project = f"projects/{quote(address.repository, safe='')}"
        self._request = f"{self._project}/merge_requests/{address.number}"
        self._merge_ref = f"refs/merge-requests/{address.number}/merge"

    def head(self) -> str:
        return self.api.get(self._request, _MergeRequest).sha

    def commits(self) -> Iterator[str]:
        return (each.id for each in self.api.pages(f"{self._request}/commits", _Commit))

    def parents(self, commit: str) -> list[str]:
        with unless_missing():
            return self.api.get(f"{self._project}/repository/commits/{commit}", _Commit).parent_ids
        return []

    def own_comments(self) -> list[Comment]:
        user = self.api.get("user", _User)
        notes = self.api.pages(f"{self._request}/notes", _Note, order_by="created_at", sort="asc")
        return [Comment(each.id, each.body) for each in notes if each.author == user and not each.system]

    def add_comment(self, body: str) -> None:
        self.api.send("POST", f"{self._request}/notes", json={"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self.api.send("PUT", f"{self._request}/notes/{comment.id}", json={"body": body})

    def remove_comment(self, comment: Comment) -> None:
        self.api.send("DELETE", f"{self._request}/notes/{comment.id}")

    def set_status(self, commit: str, status: Status) -> None:
        fields: dict[str, str | int] = {
            "name": status.context,
            "state": _STATES[status.state],
            "description": status.description,
        }
        fields |= {"target_url": status.link} if status.link else {}
        # Alone, a status makes a new pipeline, which would stand in for the merge request's own, even a failed one.
        if pipeline := self._pipeline_of(commit):
            project, commit = pipeline.project_id, pipeline.sha
            fields |= {"pipeline_id": pipeline.id, "ref": pipeline.ref}
        else:
            request = self.api.get(self._request, _MergeRequest)
            project = request.source_project_id or request.project_id
            fields |= {"ref": request.source_branch}
        try:
            self.api.send("POST", f"projects/{project}/statuses/{commit}", json=fields)
        except Refused as error:
            is_pending_already = status.state == "pending" and "Cannot transition status" in str(error)
            if not is_pending_already:
                raise

    def _pipeline_of(self, commit: str) -> _Pipeline | None:
        """The latest that ran on this commit, or on its merged result."""
        for each in self.api.get(f"{self._request}/pipelines", list[_Pipeline]):
            if each.sha == commit or (each.ref == self._merge_ref and self.parents(each.sha)[1:] == [commit]):
                return each
        return None
