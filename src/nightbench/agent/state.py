"""A round's folder on the target. All state is here, as atomic files, so any caller can pick it up.

plan.json, limits.json   what to do, and by when
files/, sources/         the bundle
cases/N/                 making it claims step N; holds started.json, logs and raw results
done/N.json              the outcome of step N
runners/ID/              one agent process: hardware.json, status.json, telemetry/NODE/
logs/ID.disk_full        empty: that agent process ended because it could not write
finished.json            nothing more will run, and why not, if steps are left
"""

import contextlib
import errno
import json
import os
import time
from typing import Iterator, List, Optional, Set

from .plan import Json, Plan, Step, plan_from_json
from .reasons import Reason

_ROOM_BYTES = 65536
MEASURED_FILE = ".measured.json"


class Unmeasured(Exception):
    """Ends a case, or a round, with a reason that a person can act on. `killed_by` is a signal's number."""

    def __init__(self, code: str, reason: str, status: str = "broken", killed_by: int = 0) -> None:
        super().__init__(reason)
        self.code, self.reason, self.status, self.killed_by = code, reason, status, killed_by

    def under(self, code: str, prefix: str = "") -> "Unmeasured":
        return Unmeasured(code, prefix + self.reason, self.status, self.killed_by)

    def as_json(self) -> Json:
        said = {"status": self.status, "code": self.code, "reason": self.reason}
        return dict(said, killed_by=self.killed_by) if self.killed_by else said


def write_json(path: str, value: object) -> None:
    draft = os.path.join(os.path.dirname(path), ".{}.{}".format(os.getpid(), os.path.basename(path)))
    with open(draft, "wb") as file:
        file.write(json.dumps(value).encode("ascii"))
    os.replace(draft, path)


def read_json(path: str) -> Optional[Json]:
    try:
        with open(path, "rb") as file:
            return dict(json.loads(file.read().decode("ascii")))
    except (FileNotFoundError, ValueError):
        return None


def names_in(folder: str) -> List[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


class RoundFolder:
    def __init__(self, root: str) -> None:
        self.root = root
        # Beside the folder, so that a cancel which overtakes the plan still counts.
        self._cancel_file = root + ".cancel"

    def path(self, *parts: object) -> str:
        return os.path.join(self.root, *map(str, parts))

    @property
    def workdir(self) -> str:
        return os.path.normpath(self.path("../../../.."))  # workdir/runs/RUN/SITE/round-N

    @property
    def scope(self) -> str:
        """Starts NIGHTBENCH_SCOPE in the environment of every process of this round."""
        return str(self.limits()["token"]) + "/"

    def is_installed(self) -> bool:
        return os.path.exists(self.path("plan.json"))

    def plan(self) -> Plan:
        return plan_from_json(read_json(self.path("plan.json")) or {})

    def limits(self) -> Json:
        """`token`, `total`, and on this machine's clock `installed_at` and `deadline`."""
        return read_json(self.path("limits.json")) or {}

    def claim(self, step: Step, **started: object) -> bool:
        """True for exactly one caller, also over NFS."""
        try:
            os.mkdir(self.path("cases", step.number))
        except FileExistsError:
            return False
        write_json(
            self.path("cases", step.number, "started.json"),
            dict(started, case=step.case, started_at=time.time()),
        )
        return True

    def started(self, number: int) -> Json:
        return read_json(self.path("cases", number, "started.json")) or {}

    def complete(self, number: int, outcome: Json) -> None:
        containers = outcome.pop("containers", None)
        if containers:  # beside what the back end has put there
            digests = {role: each["digest"] for role, each in containers.items()}
            outcome["details"] = dict(outcome.get("details", {}), containers=containers, image_ids=digests)
        write_json(self.path("done", "{}.json".format(number)), outcome)

    def abandon(self, number: int, why: Unmeasured) -> None:
        """Gives a step the outcome that its runner never will. One that had only its teardown left stands."""
        measured = read_json(self.path("cases", number, MEASURED_FILE))
        if measured and why.code in (Reason.AGENT_DIED, Reason.DISK_FULL):
            note = "teardown did not finish, and logs and artifacts were not kept: " + why.reason
            self.complete(number, {**self.started(number), **measured, "notes": [note]})
        else:
            self.complete(number, dict(self.started(number), **why.as_json()))

    def require_room(self) -> None:
        """Writes for real, since free space tells nothing of a quota."""
        path = self.path(".room-" + os.urandom(8).hex())
        try:
            with open(path, "wb") as file:
                file.write(bytes(_ROOM_BYTES))
        finally:
            with contextlib.suppress(OSError):
                os.remove(path)

    def is_full(self) -> bool:
        try:
            self.require_room()
        except OSError as error:
            return os_error_code(error) == Reason.DISK_FULL
        return False

    @contextlib.contextmanager
    def noting_full_disk(self, runner: object) -> Iterator[None]:
        """A log cannot say that the disk is full, but an empty file needs no room."""
        try:
            yield
        except OSError as error:
            if os_error_code(error) == Reason.DISK_FULL:
                open(self.path("logs", "{}.disk_full".format(runner)), "ab").close()
            raise

    def met_full_disk(self, runner: object) -> bool:
        return "{}.disk_full".format(runner) in names_in(self.path("logs"))

    def claimed(self) -> Set[int]:
        return {int(name) for name in names_in(self.path("cases"))}

    def done(self) -> Set[int]:
        return {int(name.partition(".")[0]) for name in names_in(self.path("done"))}

    def finish(self, why: Optional[Unmeasured]) -> None:
        if not self.is_finished():
            write_json(self.path("finished.json"), why.as_json() if why else {})

    def is_finished(self) -> bool:
        return os.path.exists(self.path("finished.json"))

    def request_cancel(self) -> None:
        os.makedirs(os.path.dirname(self.root), exist_ok=True)
        with contextlib.suppress(FileExistsError):
            os.close(os.open(self._cancel_file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))

    def is_cancelled(self) -> bool:
        return os.path.exists(self._cancel_file)


def cancelled() -> Unmeasured:
    return Unmeasured(Reason.CANCELLED, "the run was cancelled; clear submit, or run again, to measure it")


def past_deadline() -> Unmeasured:
    return Unmeasured(Reason.DEADLINE, "the suite's deadline passed; raise deadline, or measure less")


def disk_full(detail: str = "") -> Unmeasured:
    reason = "the disk of the target's workdir was full; free some space, or set another workdir"
    return Unmeasured(Reason.DISK_FULL, "{} ({})".format(reason, detail) if detail else reason)


def os_error_code(error: OSError) -> str:
    return Reason.DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else Reason.AGENT_ERROR
