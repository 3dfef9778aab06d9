"""Gitea and Forgejo, whose API follows GitHub's."""

from nightbench.forges.github import GitHub
from nightbench.forges.protocol import Address


class Gitea(GitHub):
    _RIGHTS = "the scopes write:issue, write:repository and read:user, and a user who may write there"

    @staticmethod
    def _api_url(address: Address) -> str:
        return f"{address.origin}{address.root}/api/v1"

    def _login(self) -> str:
        return self._user()
