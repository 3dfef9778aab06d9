"""No request leaves these tests."""

import httpx
import pytest

from nightbench.actions.posting import PullRequest
from nightbench.errors import NightbenchError
from tests.forges.fakes import HEAD, TOKEN


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    urls = []

    def refuse(_transport, request):
        urls.append(str(request.url))
        return httpx.Response(404)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", refuse)
    return urls


@pytest.mark.parametrize(
    ("url", "forge_url", "api"),
    [
        ("https://GitHub.com:443/a/b/pull/7/files?w=1#x", "github.com", "api.github.com/repos/a/b/pulls/7"),
        ("https://team.ghe.com/a/b/pull/7", None, "api.team.ghe.com/repos/a/b/pulls/7"),
        ("https://h.example:8443/a/b.js/pull/7/", None, "h.example:8443/api/v3/repos/a/b.js/pulls/7"),
        (
            "https://h.example/a/pull/3/-/merge_requests/7/diffs",
            "https://h.example/",
            "h.example/api/v4/projects/a%2Fpull%2F3/merge_requests/7",
        ),
        ("https://h.example/a/b/pulls/7", None, "h.example/api/v1/repos/a/b/pulls/7"),
        ("https://h.example/x/y/a/b/pulls/7", None, "h.example/x/y/api/v1/repos/a/b/pulls/7"),
    ],
)
def test_the_shape_of_an_address_gives_the_api(asked, url, forge_url, api):
    request = PullRequest(url, f"{TOKEN}\n", forge_url=forge_url)
    assert asked == []
    with pytest.raises(NightbenchError, match="status 404"):
        request.mark_pending("kernels", HEAD, None)
    assert asked == [f"https://{api}"]


@pytest.mark.parametrize(
    ("url", "forge_url", "said"),
    [
        ("41", None, "not a web address"),
        ("ftp://h.example/a/b/pull/7", None, "not a web address"),
        ("https://h.example:port/a/b/pull/7", None, "not a web address"),
        ("https://h.example/a/b/issues/7", None, "not the address of a pull request"),
        ("https://h.example/a/%2e%2e/pull/7", None, "not the address of a pull request"),
        (f"https://me:{TOKEN}@h.example/a/b/pull/7", None, "holds a login"),
        ("https://h.example@other.example/a/b/pull/7", "h.example", "holds a login"),
        ("https://h.example.other.example/a/b/pull/7", "h.example", "is not on https://h.example"),
        ("https://h.example:444/a/b/pull/7", "h.example", "is not on"),
        ("http://h.example/a/b/pull/7", "h.example", "is not on"),
        ("https://h.example/gitea-2/a/b/pulls/7", "h.example/gitea", "is not on"),
        ("https://h.example/gitea/../app/a/b/pulls/7", "h.example/gitea", "is not on"),
        ("https://h.example/a/b/pull/7", "", "the forge's address is not a web address"),
    ],
)
def test_other_addresses_are_refused(url, forge_url, said):
    with pytest.raises(NightbenchError, match=said) as refused:
        PullRequest(url, TOKEN, forge_url=forge_url)
    assert TOKEN not in str(refused.value)


@pytest.mark.parametrize("token", ["", f"{TOKEN}\nmore", f"{TOKEN}é"])
def test_a_token_that_cannot_be_sent_is_refused_and_not_shown(token):
    with pytest.raises(NightbenchError, match="NIGHTBENCH_FORGE_TOKEN") as refused:
        PullRequest("https://h.example/a/b/pull/7", token)
    assert TOKEN not in str(refused.value)
