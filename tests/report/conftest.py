import pytest

from nightbench import tools
from nightbench.store.migrations import migrate


@pytest.fixture
def results_database(database):
    migrate(database)
    return database


@pytest.fixture
def without_allure(monkeypatch, tmp_path):
    monkeypatch.delenv("NIGHTBENCH_ALLURE", raising=False)
    monkeypatch.setenv("NIGHTBENCH_TOOLS", str(tmp_path / "no-tools"))
    monkeypatch.setenv("PATH", str(tmp_path / "no-programs"))
    assert tools.allure_command() is None
