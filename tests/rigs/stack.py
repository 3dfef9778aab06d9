"""One real stack in a project made by `init`. Tests that use it are slow, and leave it running."""

import os
from unittest import mock

import pytest

from nightbench.stack import Stack
from nightbench.stack.project import create_project


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    project = tmp_path_factory.mktemp("stack") / "my project"
    create_project(project)
    # The developer's own settings would lead the tests' runs into their folders and database.
    own = ("AIRFLOW", "NIGHTBENCH_RUNS")
    with mock.patch.dict(os.environ):
        for name in [name for name in os.environ if name.startswith(own)]:
            del os.environ[name]
        running = Stack(project / ".nightbench", project)
        running.up()
    yield running
    running.down()
