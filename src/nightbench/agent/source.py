"""Builds a commit of the suite's source, once on each target."""

import hashlib
import json
import os
from typing import Callable, Optional

from . import keeping
from .context import RunnerContext
from .locks import try_lock
from .plan import Plan, Step
from .reasons import Reason
from .state import Unmeasured
from .text import native


def trees_folder(context: RunnerContext, plan: Plan) -> str:
    return os.path.join(context.folder.workdir, "sources", native(plan.suite))


def built(
    context: RunnerContext, plan: Plan, step: Step, build: Callable[[str, str], None], image: Optional[str]
) -> str:
    """The built tree. `build(script, folder)` is called if there is none yet for this digest of an image."""
    # The build sees the variables, so one that holds a compiler's flag needs a tree for each value.
    inputs = json.dumps([step.build, plan.env_of(step), *filter(None, [image])], sort_keys=True)
    recipe = hashlib.sha256(inputs.encode("ascii")).hexdigest()[:10]
    tree = os.path.join(trees_folder(context, plan), "{}-{}".format(step.revision, recipe))
    failure = context.folder.path("work", os.path.basename(tree) + ".failed")
    os.makedirs(os.path.dirname(tree), exist_ok=True)
    with open(tree + ".lock", "wb") as lock:
        while not try_lock(lock):
            context.shell.wait(0.5, [context.shell.interruption])
        if os.path.exists(failure):
            with open(failure, "rb") as file:
                raise Unmeasured(Reason.BUILD_FAILED, file.read().decode("utf-8"))
        if not os.path.exists(tree + ".built"):
            keeping.fresh_folder(tree, context.folder.path("sources", step.revision))
            try:
                build(step.build or ":", tree)
            except Unmeasured as why:
                if why.code == Reason.BUILD_FAILED:  # the round's other cases need not find out again
                    with open(failure, "wb") as note:
                        note.write(why.reason.encode("utf-8", "replace"))
                raise
        with open(tree + ".built", "wb"):
            return tree
