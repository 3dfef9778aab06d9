from tests.steps.judging.conftest import bench, nights, repository  # noqa: F401
from tests.steps.judging.test_commands import nightbench  # noqa: F401
