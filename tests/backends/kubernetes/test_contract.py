import pytest

from tests.backends.contract import BackendContract


@pytest.mark.slow
class TestKubernetes(BackendContract):
    """With the shipped role, and Python 3.6 in the image."""
