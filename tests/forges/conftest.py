import pytest

from tests.forges.fakes import FakeGitHub, FakeGitLab, serving


@pytest.fixture(autouse=True)
def direct_and_quick(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("nightbench.forges.api._PAUSE_S", 0)


@pytest.fixture
def post(monkeypatch, run_command):
    """The command `nightbench post`, which gives its exit code and what it said."""

    def call(token, *arguments):
        monkeypatch.setenv("NIGHTBENCH_FORGE_TOKEN", token)
        code, _, said = run_command("post", *arguments)
        return code, said

    return call


@pytest.fixture
def github():
    with serving(FakeGitHub()) as fake:
        yield fake


@pytest.fixture
def gitlab():
    with serving(FakeGitLab()) as fake:
        yield fake


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)
