"""From a pull request's web address to its forge, without any request."""

import re
from collections.abc import Callable

import httpx

from nightbench.errors import NightbenchError
from nightbench.forges.gitea import Gitea
from nightbench.forges.github import GitHub
from nightbench.forges.gitlab import GitLab
from nightbench.forges.protocol import Address, Forge

_PART = r"/(?!\.\.?/)[\w.~+-]+"
_NUMBER = r"/(?P<number>[1-9]\d{0,17})(?:/[\w/.-]*)?"  # and a tab, such as /files
_SHAPES: dict[str, Callable[[Address, str], Forge]] = {
    rf"(?P<root>)(?P<repository>(?:{_PART}){{2,}})/-/merge_requests{_NUMBER}": GitLab,
    rf"(?P<root>)(?P<repository>(?:{_PART}){{2}})/pull{_NUMBER}": GitHub,
    rf"(?P<root>(?:{_PART})*)(?P<repository>(?:{_PART}){{2}})/pulls{_NUMBER}": Gitea,
}
_EXAMPLES = (
    "https://HOST/OWNER/REPO/pull/7 (GitHub), https://HOST/GROUP/PROJECT/-/merge_requests/7 (GitLab) "
    "or https://HOST/OWNER/REPO/pulls/7 (Gitea)"
)


def forge_of(url: str, token: str, forge_url: str | None) -> Forge:
    """With `forge_url`, only a pull request below that address is taken."""
    origin, path = origin_and_path(url, "the pull request's address")
    root = ""
    if forge_url is not None:
        own, root = origin_and_path(
            forge_url if "://" in forge_url else f"https://{forge_url}", "the forge's address"
        )
        if origin != own or not path.startswith(f"{root}/"):
            raise NightbenchError(
                f"{origin}{path} is not on {own}{root}, the forge that the token is for; "
                "give a pull request of that forge, or correct the forge's address"
            )
    for shape, forge in _SHAPES.items():
        if found := re.fullmatch(shape, path.removeprefix(root), re.ASCII):
            address = Address(origin, root + found["root"], found["repository"][1:], int(found["number"]))
            return forge(address, token)
    raise NightbenchError(f"{origin}{path} is not the address of a pull request; give one like {_EXAMPLES}")


def origin_and_path(url: str, what: str) -> tuple[str, str]:
    """Its origin and path, as the client that sends the token reads them. An error never quotes a login."""
    try:
        parsed = httpx.URL(url.strip())
        is_web = parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web:
        raise NightbenchError(f"{what} is not a web address; give all of it, from https:// on")
    if parsed.userinfo:
        raise NightbenchError(f"{what} holds a login; leave that out, since the token is given apart from it")
    path = parsed.raw_path.decode().partition("?")[0]
    return f"{parsed.scheme}://{parsed.netloc.decode()}", path.rstrip("/")
