"""A gate's verdict on its pull request: one comment and one commit status for each suite."""

import logging
import re
from dataclasses import replace
from datetime import UTC, datetime

from pydantic import TypeAdapter, ValidationError

from nightbench.backends.transport import FORGE_TOKEN
from nightbench.errors import NightbenchError
from nightbench.forges.addresses import forge_of
from nightbench.forges.comments import Marker, keep_comment
from nightbench.forges.protocol import COMMIT, State, Status
from nightbench.presentation.gates import as_markdown, headline
from nightbench.presentation.tables import escaped
from nightbench.presentation.wording import line
from nightbench.run.folder import RunFolder
from nightbench.run.gates import GATE_FILE, Gate, read_gate
from nightbench.run.record import RUN_ID
from nightbench.suite.values import Name
from nightbench.verdict.cause import short

log = logging.getLogger(__name__)

_STATES: dict[int, State] = {0: "success", 1: "failure", 2: "error"}
# The lowest limits among the forges: GitHub's for a description, and GitLab's for the others.
_LONGEST_DESCRIPTION = 140
_LONGEST_FIELD = 255
_LARGEST_GATE_BYTES = 100_000_000


class PullRequest:
    """Its methods raise `ConnectionError` when the forge is down or busy, and `NightbenchError` when it refuses.

    A `revision` is the commit that is measured: one of the pull request's, or the forge's merge of one.
    """

    def __init__(self, url: str, token: str, *, forge_url: str | None = None) -> None:
        """With `forge_url`, a pull request anywhere else is refused, so that the token goes nowhere else."""
        self._forge = forge_of(url, token.strip(), forge_url)
        if not re.fullmatch(r"[!-~]+", token.strip()):
            fault = "holds a space or a character that no token has" if token.strip() else "is not set"
            raise NightbenchError(
                f"the forge's token {fault}; put it in {FORGE_TOKEN}, "
                "or for Airflow in the password of the connection nightbench_forge"
            )

    def mark_pending(self, suite: str, revision: str | None, link: str | None) -> None:
        status = _status(suite, "pending", "measuring", link)

        def mark() -> None:
            if commit := self._commit_of(revision, self._forge.head()):
                self._forge.set_status(commit, status)

        self._forge.api.with_retries(mark)

    def post(self, gate: Gate) -> None:
        status = _status(gate.suite, _STATES[gate.exit_code], headline(gate), gate.url)
        self._tell(gate.suite, gate.terms.head.revision, _started(gate), status, as_markdown(gate))

    def mark_error(self, suite: str, revision: str | None, reason: str, link: str | None) -> None:
        """For a gate that ended with no verdict. The comment says so, unless it has one of the same commit."""
        status = _status(suite, "error", f"no verdict: {reason}", link)
        # No line starts with the reason, which GitLab could take for a quick action.
        text = f"### nightbench: {escaped(suite)} has no verdict\n\nThe gate ended early: {escaped(reason)}\n"
        self._tell(suite, revision, "", status, text)

    def _tell(self, suite: str, revision: str | None, started: str, status: Status, text: str) -> None:
        def tell() -> None:
            head = self._forge.head()
            commit = self._commit_of(revision, head)
            caveat = _caveat(revision, commit, head)
            marker = Marker(commit, started, status) if revision else Marker(head, started)
            link = f"[The gate's run](<{status.link}>)" if status.link else ""
            body = "\n\n".join(filter(None, (caveat and f"> {caveat}", text.strip(), link)))
            try:
                shown = keep_comment(self._forge, suite, head, marker, body)
            except NightbenchError:  # a locked conversation still takes a status
                if commit:
                    self._forge.set_status(commit, status)
                raise
            if commit:
                # A later verdict of this commit is set again, since this gate may have marked it pending since.
                later = shown.status if started and shown.commit == commit else None
                self._forge.set_status(commit, later or status)
            if caveat:
                log.warning("%s", caveat)
            if shown != marker:
                log.warning("The comment is left to another gate, which is later or has a verdict.")

        self._forge.api.with_retries(tell)

    def _commit_of(self, revision: str | None, head: str) -> str | None:
        """The pull request's commit that `revision` is, or merges. No other may get a status."""
        if revision is None or revision == head:
            return revision
        if not re.fullmatch(COMMIT, revision):
            raise NightbenchError(
                f'"{line(revision, 80)}" is not a commit; give the whole hash that was measured'
            )
        merged = self._forge.parents(revision)[1:]
        if merged == [head]:
            return head
        own = set(self._forge.commits())
        return next((each for each in (revision, *merged) if each in own), None)


def _caveat(revision: str | None, commit: str | None, head: str) -> str:
    if revision is None:
        return "This gate measured no commit, so it sets no status."
    if commit is None:
        return f"{short(revision)} is not a commit of this pull request, now at {short(head)}, so no status is set."
    if commit != head:
        return f"This gate is of {short(commit)}. The pull request has moved on to {short(head)}."
    return ""


def _status(suite: str, state: State, description: str, link: str | None) -> Status:
    if link and not (len(link) <= _LONGEST_FIELD and re.fullmatch(r"https?://[!-;=?-\[\]-~]+", link)):
        log.warning(
            "The link is left out: a forge takes a web address of up to %d characters.", _LONGEST_FIELD
        )
        link = None
    # GitHub refuses a description with a character of four bytes.
    plain = re.sub(r"[^\0-\uffff]", "\ufffd", line(description, _LONGEST_DESCRIPTION))
    return Status(line(f"nightbench/{suite}", _LONGEST_FIELD), state, plain, link)


def _started(gate: Gate) -> str:
    """Never in the future, or one forged id would hold the comment against every later gate."""
    now = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    found = RUN_ID.fullmatch(gate.run_id)
    return min(found[1], now) if found else now


def finished_gate(folder: RunFolder, link: str | None) -> Gate:
    """From a folder that a stranger's code could write to, so with `link` in place of its own."""
    try:
        if folder.exists(GATE_FILE) and folder.read(GATE_FILE, _LARGEST_GATE_BYTES, _LARGEST_GATE_BYTES + 1):
            raise ValueError(f"it is over {_LARGEST_GATE_BYTES:,} bytes")
        if gate := read_gate(folder):
            TypeAdapter(Name).validate_python(gate.suite)
            if gate.exit_code not in _STATES:
                raise ValueError("exit_code is not 0, 1 or 2")
            return replace(gate, url=link)
    except ConnectionError:
        raise
    except (ValueError, RecursionError, OSError) as error:
        raise NightbenchError(
            f"{folder.address(GATE_FILE)} is damaged ({_fault(error)}); run the gate again"
        ) from None
    raise NightbenchError(
        f"{folder.url} has no verdict in {GATE_FILE}; give the --out folder of a gate that has ended"
    )


def _fault(error: Exception) -> str:
    """Without the file's content: it may be a link to some other file."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return line(f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": "))
    return line(str(error))
