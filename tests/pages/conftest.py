import contextlib

import psycopg2
import pytest

from tests.pages.browser import page, session  # noqa: F401
from tests.pages.nights import fleet_suite, gpu_suite
from tests.pages.visitor import Visitor
from tests.rigs.postgres import empty_database


@pytest.fixture(scope="package")
def history(postgres, tmp_path_factory):
    """The database and the run folders of the suites `gpus` and `fleet`. Tests only read them."""
    runs = tmp_path_factory.mktemp("runs")
    with empty_database(postgres) as url:
        with contextlib.closing(psycopg2.connect(url)) as connection:
            gpu_suite(connection, runs)
            fleet_suite(connection, runs)
        yield url, runs


@pytest.fixture(scope="package")
def visitor(history):
    with Visitor(*history) as made:
        yield made


@pytest.fixture
def newcomer(database_url, tmp_path):
    """A visitor to an empty database."""
    with Visitor(database_url, tmp_path) as made:
        yield made
