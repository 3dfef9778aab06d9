"""Sends a suite's digest with its first run of each week."""

import logging
from collections.abc import Mapping
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.pages.digest import stored_digest
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.steps.judging.notify import Message, Send, cause_of, link_of
from nightbench.store import digests

log = logging.getLogger(__name__)


def send_weekly(run: Run, connection: Connection, channels: Mapping[str, Send], now: datetime) -> None:
    """`channels` is by a lasting name. What cannot be sent is noted, and tried again by the next run."""
    if not (channels and run.info.baseline):
        return
    today = now.astimezone(ZoneInfo(run.whole_suite.settings.timezone)).date()
    remarks = []
    for name, send in channels.items():
        sending = digests.Sending(run.info.suite, name, today - timedelta(days=today.weekday()))
        try:
            _send_once(run, connection, sending, send, now)
        except Exception as error:  # whatever a notifier or Postgres raises, the run goes on
            remarks.append(f"The {name} got no digest: {cause_of(error)}. The next run tries again.")
            log.warning("%s", remarks[-1], exc_info=not isinstance(error, NightbenchError))
    write_remarks(run.folder, "digest", remarks)


def _send_once(run: Run, connection: Connection, sending: digests.Sending, send: Send, now: datetime) -> None:
    # Claimed first, so that a task which is killed just after sending does not send again.
    with connection:
        since = digests.claim(connection, sending, now)
    if since is None:
        return
    try:
        page, link = stored_digest(connection, since, now, sending.suite), link_of(run)
        title = f"{sending.suite}: {page.partition(': ')[2].splitlines()[0]}"
        send(Message("digest", sending.suite, None, title, f"{page}\n\n{link}", link))
    except Exception:
        with connection:
            digests.release(connection, sending)
        raise
    log.info("Sent the week's digest to the %s.", sending.channel)
