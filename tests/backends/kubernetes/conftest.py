import pytest

from tests.rigs.kubernetes import running_cluster
from tests.rigs.kubernetes_bench import pod_bench
from tests.rigs.lanes import for_the_lane


@pytest.fixture(scope="module")
def cluster():
    return for_the_lane("cluster", running_cluster)


@pytest.fixture
def bench(cluster, tmp_path):
    with pod_bench(cluster, tmp_path) as made:
        yield made
