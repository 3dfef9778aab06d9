import pytest


@pytest.fixture(scope="session")
def workdir(tmp_path_factory):
    """Shared, so that the agent is compiled once."""
    return str(tmp_path_factory.mktemp("checked"))


@pytest.fixture
def here(workdir, python36):
    return {"here": {"backend": "local", "workdir": workdir, "lock": False, "python": str(python36)}}
