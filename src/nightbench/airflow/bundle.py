"""The DAG folder of the embedded stack and of Compose. It has its files parsed when a suite changes.

Airflow watches only Python files. To notice an edited suite it would have to parse them all, again and again.
"""

import contextlib
from pathlib import Path

import psutil
from airflow.dag_processing.bundles.local import LocalDagBundle

from nightbench.airflow import preloading
from nightbench.airflow.dags import linked_suites

_WATCHED = ("include/*.y*ml", "include/suites/*.y*ml", "include/suites/*/*.y*ml", "dags/*.y*ml")

_Stamps = dict[Path, tuple[int, int, int]]


class DagFolder(LocalDagBundle):
    _parsed: _Stamps | None = None

    def refresh(self) -> None:
        """Only the DAG processor calls this: before it forks its first parser, and then every few seconds."""
        preloading.for_parsing()
        stamps = self._stamps()
        if self._parsed is None:
            self._parsed = stamps
        # Airflow drops a request for a file that it is parsing, so ours waits.
        elif stamps != self._parsed and not psutil.Process().children():
            self._request_parsing()
            self._parsed = stamps

    def _stamps(self) -> _Stamps:
        stamps = {}
        own = (file for pattern in _WATCHED for file in self.path.parent.glob(pattern))
        for file in (*own, *linked_suites()):
            with contextlib.suppress(OSError):
                found = file.stat()
                stamps[file] = (found.st_ino, found.st_size, found.st_ctime_ns)
        return stamps

    def _request_parsing(self) -> None:
        from airflow.models.dagbag import DagPriorityParsingRequest
        from airflow.utils.file import list_py_file_paths
        from airflow.utils.session import create_session
        from sqlalchemy.exc import IntegrityError

        for file in map(Path, list_py_file_paths(self.path)):
            # An IntegrityError means that someone has asked already.
            with contextlib.suppress(OSError, IntegrityError), create_session(scoped=False) as session:
                if b"nightbench" in file.read_bytes():
                    session.add(DagPriorityParsingRequest(self.name, str(file.relative_to(self.path))))
