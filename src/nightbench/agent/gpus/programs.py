"""Runs a vendor's command-line tool."""

import json
import re
import subprocess
from typing import Any

from .driver import DriverError, DriverNotLoaded

_NO_DRIVER = re.compile(
    r"couldn't communicate with the NVIDIA driver|couldn't find libnvidia-ml|not initialized|not loaded", re.I
)


def output(*command: str) -> str:
    """What the tool printed, even if it then failed: one dead card makes some exit non-zero."""
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        raise DriverError("{}: {}".format(command[0], error)) from None
    printed = ended.stdout.decode("utf-8-sig", "replace")
    if ended.returncode and not printed.strip():
        raise failure(
            command[0], ended.stderr.decode("utf-8", "replace") or "exit {}".format(ended.returncode)
        )
    return printed


def failure(program: str, printed: str) -> DriverError:
    kind = DriverNotLoaded if _NO_DRIVER.search(printed) else DriverError
    return kind("{}: {}".format(program, " ".join(printed.split())[:300] or "printed nothing"))


def document(*command: str) -> Any:
    """The JSON in the tool's output, which may come after warnings."""
    printed = output(*command)
    for start in re.finditer(r"^\s*([\[{])", printed, re.M):
        try:
            return json.JSONDecoder().raw_decode(printed, start.start(1))[0]
        except ValueError:
            continue
    raise failure(command[0], printed)
