"""Keeps the logs of the servers that nightbench starts within bounds."""

import contextlib
import os
import shutil
from datetime import date, timedelta
from pathlib import Path

_LARGEST_BYTES = 10_000_000
_DAYS_KEPT = 7


def rotate(log: Path) -> None:
    """Keeps one older file. It copies, since the server has the log open, and goes on appending to it."""
    with contextlib.suppress(FileNotFoundError):
        if log.stat().st_size > _LARGEST_BYTES:
            shutil.copyfile(log, log.with_suffix(".log.1"))
            os.truncate(log, 0)


def remove_old_days(folder: Path, today: date) -> None:
    """Of a folder in which Airflow makes one for each day."""
    oldest = (today - timedelta(days=_DAYS_KEPT)).isoformat()
    for day in folder.glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"):
        if day.name < oldest:
            shutil.rmtree(day)
