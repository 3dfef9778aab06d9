"""Announces each regression once on each channel, then its recovery, and any return."""

import json
import logging
import re
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.presentation.findings import measures_of, series_of, title_of
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.store import findings

log = logging.getLogger(__name__)

_MOST_LINES = 5
_WEBHOOK_PATIENCE_S = 20
# Discord refuses urllib's own User-Agent.
_HEADERS = {"Content-Type": "application/json", "User-Agent": "nightbench"}
_DISCORD_PATH = re.compile(r"/api(/v\d+)?/webhooks/\d+/[\w-]+/?")
_DISCORD_MOST_CHARACTERS = 2000


@dataclass(frozen=True)
class Message:
    event: str
    """regression, recovery, digest, or test from `nightbench check`."""
    suite: str
    finding_id: int | None
    title: str
    text: str
    """The title, sizes, causes and link, as plain lines. For a digest, its Markdown and the link."""
    link: str


Send = Callable[[Message], None]


def notify(run: Run, connection: Connection, channels: Mapping[str, Send]) -> None:
    """`channels` is by a lasting name. What cannot be sent is tried again by the next run."""
    if not run.info.baseline:
        return
    remarks = []
    for name, send in channels.items():
        with connection:
            untold = findings.untold(connection, run.info.run_id, run.info.suite, name)
            due = [(number, _message(run, connection, number, event)) for number, event in untold]
        for number, message in due:
            try:
                send(message)
            except Exception as error:  # whatever a notifier raises, the run goes on
                remarks.append(
                    f"The {name} could not be notified: {cause_of(error)}. The next run tries again."
                )
                log.warning("%s", remarks[-1])
                break
            with connection:
                findings.mark_told(connection, number, message.event, name)
            log.info("Told the %s: %s", name, message.title)
    write_remarks(run.folder, "notifications", remarks)


def cause_of(error: Exception) -> str:
    """Another's error may quote an address, and a remark ends up in the report."""
    return str(error) if isinstance(error, NightbenchError) else f"{type(error).__name__}; see the log"


def link_of(run: Run) -> str:
    return run.info.url or run.folder.address("report/index.html")


def _message(run: Run, connection: Connection, finding_id: int, event: str) -> Message:
    finding, parts = findings.regression(connection, finding_id), findings.parts_of(connection, finding_id)
    parts = [part for part in parts if part.state == ("open" if event == "regression" else "recovered")]
    said = finding.title if event == "regression" else title_of(event, parts)
    title, lines = f"{run.info.suite}: {said}", []
    if event == "regression":
        lines += [f"- {series_of(part)}: {measures_of(part)}" for part in parts[:_MOST_LINES]]
        lines += [f"- and {len(parts) - _MOST_LINES} more series"] if len(parts) > _MOST_LINES else []
        lines += [cause["text"] for cause in finding.causes[:_MOST_LINES]]
        lines.append(f"If it is intended: nightbench accept {finding_id} --note WHY")
    link = link_of(run)
    text = "\n".join(" ".join(line.split()) for line in (title, *lines, link))
    return Message(event, run.info.suite, finding_id, " ".join(title.split()), text, link)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirected POST becomes a GET, which would pass for a delivery."""

    def redirect_request(self, *_arguments: Any) -> None:
        return None


def require_url(url: str) -> None:
    if not url.startswith(("https://", "http://")):
        raise NightbenchError("it holds no URL; store the webhook's whole https:// address in it")


def post_to_webhook(
    url: str, message: Message, proxy: str | None = None, timeout_s: float | None = None
) -> None:
    """The URL is a secret, so this uses no client that logs it, and no error holds it."""
    require_url(url)
    proxies = urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None)
    try:
        opener = urllib.request.build_opener(_NoRedirects, proxies)
        opener.open(_request(url, message), timeout=timeout_s or _WEBHOOK_PATIENCE_S).close()
    except urllib.error.HTTPError as error:
        error.close()
        raise NightbenchError(f"the webhook answered with status {error.code}") from None
    except Exception as error:
        cause = getattr(error, "reason", error)
        said = getattr(cause, "strerror", None) or type(cause).__name__
        raise NightbenchError(f"the webhook could not be reached ({said})") from None


def _request(url: str, message: Message) -> urllib.request.Request:
    parts = urllib.parse.urlsplit(url)
    if _DISCORD_PATH.fullmatch(parts.path):
        # Unless it is asked to wait, Discord reports success for a message that it drops.
        query = dict(urllib.parse.parse_qsl(parts.query), wait="true")
        url, body = parts._replace(query=urllib.parse.urlencode(query)).geturl(), _for_discord(message)
    else:
        # These three are all that Slack reads as links and mentions.
        body = {"text": message.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")}
    return urllib.request.Request(url, json.dumps(body).encode(), _HEADERS)


def _for_discord(message: Message) -> dict[str, Any]:
    """The link is kept whole and as it is; the rest is cut to fit, and only a digest is read as Markdown."""
    words, _, link = message.text.rpartition("\n")
    if message.event != "digest":
        words = re.sub(r"[\\*_~`|\[<]", r"\\\g<0>", words)
    room = _DISCORD_MOST_CHARACTERS - len(link) - 1
    words = words if len(words) <= room else words[: max(0, room - 1)].rstrip("\\") + "…"
    return {"content": f"{words}\n{link}"[:_DISCORD_MOST_CHARACTERS], "allowed_mentions": {"parse": []}}
