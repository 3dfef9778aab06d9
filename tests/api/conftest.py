from tests.pages.conftest import history, newcomer, visitor  # noqa: F401
