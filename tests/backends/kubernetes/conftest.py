import pytest

from tests.rigs.kubernetes import running_cluster
from tests.rigs.kubernetes_bench import pod_bench


@pytest.fixture(scope="session")
def cluster():
    with running_cluster() as running:
        yield running


@pytest.fixture
def bench(cluster, tmp_path):
    with pod_bench(cluster, tmp_path) as made:
        yield made
