from tests.steps.judging.conftest import bench, nights, repository  # noqa: F401
