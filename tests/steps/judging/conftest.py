import pytest

from tests.rigs.nights import GitRepository, Nights
from tests.rigs.runs import Bench, local_target


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path / "runs"))
    return Bench(tmp_path, local_target(tmp_path))


@pytest.fixture
def nights(bench, database):
    return Nights(bench, database)


@pytest.fixture
def repository(tmp_path):
    return GitRepository(tmp_path / "the code")
