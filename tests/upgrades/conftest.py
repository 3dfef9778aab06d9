import contextlib
import json
import tarfile
from pathlib import Path

import psycopg2
import pytest

from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.store.migrations import migrate
from tests.upgrades.views import comparable, rows_of

RELEASES = Path(__file__).parent / "releases"


class Release:
    def __init__(self, fixtures, folder):
        self.fixtures, self.folder = fixtures, folder
        self.sql = (fixtures / "database.sql").read_text("utf-8")
        with tarfile.open(fixtures / "files.tar.xz") as tar:
            RunFolder(folder).write_all({entry.name: tar.extractfile(entry).read() for entry in tar})
        expected = json.loads((folder / "expected.json").read_bytes())
        self.views, self.plans = expected["views"], expected["plans"]
        self.runs = [Run(RunFolder(path.parent)) for path in sorted(folder.glob("*/runs/*/run.json"))]
        assert self.runs

    def require_rows(self, connection, view, but=frozenset(), seen=str):
        columns = self.views[view][0].keys() - but
        now, then = (comparable(rows, columns) for rows in (rows_of(connection, view), self.views[view]))
        assert list(map(seen, now)) == list(map(seen, then)), view


@pytest.fixture(params=sorted(path.name for path in RELEASES.iterdir()))
def release(request, tmp_path):
    return Release(RELEASES / request.param, tmp_path)


@pytest.fixture
def upgraded(release, database_url, database):
    with contextlib.closing(psycopg2.connect(database_url)) as restoring, restoring:
        restoring.cursor().execute(release.sql)
    migrate(database)
    return database
