"""Fetches an image that the target lacks, once for all who wait for it."""

import hashlib
import os
import shlex
from typing import Callable

from ..context import RunnerContext
from ..locks import try_lock
from ..reasons import COMMAND_FAILURES, Reason
from ..shell import Command, Environment, Ran
from ..state import Unmeasured
from ..text import encoded, last_lines, read_text
from .runtimes import Image, Runtime


def pulled(
    context: RunnerContext,
    runtime: Runtime,
    name: str,
    scope: str,
    log: str,
    limit_s: float,
    record: Callable[[str, Ran], None],
) -> Image:
    shell, key = context.shell, hashlib.sha256(encoded(runtime.name + name)).hexdigest()[:16]
    failure = context.folder.path("work", "{}-{}.unpulled".format(context.runner, key))
    if os.path.exists(failure):
        raise Unmeasured(Reason.IMAGE_MISSING, read_text(failure) or "")
    os.makedirs(runtime.images, exist_ok=True)
    with open(os.path.join(runtime.images, key + ".lock"), "wb") as lock:
        while not try_lock(lock):  # another job is pulling it
            shell.wait(0.5, [shell.interruption])
        image = runtime.held(name)
        if image:
            return image
        script = "\n".join(" ".join(map(shlex.quote, argv)) for argv in runtime.pull(name))
        command = Command("the pull", script, scope, runtime.images, Environment(runtime.env, {}), log, log)
        ran = shell.run(command, limit_s, [shell.interruption])
        shell.processes.end(scope)
    record("pull", ran._replace(why=None) if ran.why and ran.why.code in COMMAND_FAILURES else ran)
    image = runtime.held(name)
    if image:
        return image
    said = "{}; check the name, and this user's login to its registry".format(last_lines(log, 2))
    why = "it took over {:g}s; raise timeout".format(limit_s) if ran.exit_code is None else said
    reason = "{} could not pull {}: {}".format(runtime.name, name, why)
    with open(failure, "wb") as file:  # the round's other cases need not find out again
        file.write(encoded(reason))
    raise Unmeasured(Reason.IMAGE_MISSING, reason)
