"""Runs Slurm's own programs, unaffected by the defaults that a user's profile sets for them."""

import os
import re
import subprocess
from typing import IO, Collection, Dict, Optional, Sequence

from ..text import native

_PATIENCE_S = 40.0
# A wrapper's exit code when `timeout`, SIGKILL or SIGTERM ended the program.
_KILLED = (124, 137, 143)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FILTERS = ("SQUEUE_", "SINFO_", "SACCT_", "SCANCEL_", "SCONTROL_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=")
_REACH_THE_CLUSTER = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_CLUSTERS")


class SlurmError(Exception):
    """Holds the words of Slurm, or of a site's wrapper around its program."""

    def __init__(self, said: str, out: str = "", err: str = "") -> None:
        super().__init__(said)
        self.out, self.err = out, err


class SlurmMissing(SlurmError):
    pass


class SlurmSilent(SlurmError):
    """The program timed out, was killed, or failed without a word, so what it did is unknown."""


def environment(without: Collection[str] = ()) -> Dict[str, str]:
    env = {
        name: value
        for name, value in os.environ.items()
        if not (name + "=").startswith(_FILTERS) and name not in without
    }
    if "SLURM_JOB_ID" in env:  # called from inside a job, whose size must not pass on to ours
        return {k: v for k, v in env.items() if not k.startswith("SLURM_") or k in _REACH_THE_CLUSTER}
    return env


def call(
    argv: Sequence[str],
    given: str = "",
    env: Optional[Dict[str, str]] = None,
    output: Optional[IO[bytes]] = None,
    with_errors: bool = False,
) -> str:
    """What it printed, unless that goes to `output`. Without `env`, times are printed as Unix time."""
    try:
        done = subprocess.run(
            [native(part) for part in argv],
            input=given.encode("utf-8", "surrogateescape"),
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=dict(environment(), SLURM_TIME_FORMAT="%s", TZ="UTC") if env is None else env,
            timeout=_PATIENCE_S,
        )
    except (FileNotFoundError, PermissionError):
        reason = "{} is not on the PATH; name the login node, or set the target's init: module load slurm"
        raise SlurmMissing(reason.format(argv[0])) from None
    except subprocess.TimeoutExpired:
        raise SlurmSilent("{} timed out after {:g}s".format(argv[0], _PATIENCE_S)) from None
    if not done.returncode:
        return _text((done.stdout or b"") + (done.stderr if with_errors else b""))
    if output:
        output.seek(max(0, output.seek(0, os.SEEK_END) - 4096))
    out, err = _text(output.read() if output else done.stdout), _text(done.stderr)
    # Wrappers refuse on either stream. Each is cut by itself, so that no banner pushes the other out.
    said = " | ".join(filter(None, map(last_words, (out, err))))
    if not said or done.returncode < 0 or done.returncode in _KILLED:
        reason = "{} ended with exit code {} and said".format(argv[0], done.returncode)
        raise SlurmSilent(reason + (": " + said if said else " nothing"))
    raise SlurmError(said, out, err)


def last_words(text: str) -> str:
    lines = [line.strip() for line in text.splitlines() if re.search(r"\w", line)]
    return " | ".join(lines[-6:])[-600:]


def _text(printed: bytes) -> str:
    return _COLOUR.sub("", printed.decode("utf-8", "replace"))
