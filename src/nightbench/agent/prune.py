"""Clears old work from a target's workdir. A thing goes only if both its name and its content are the agent's."""

import contextlib
import os
import re
import time
import zipfile
from typing import Iterator, List, Tuple

from . import keeping
from .locks import try_lock
from .plan import Json
from .state import RoundFolder, names_in, read_json
from .text import native, readable

_RUN = r"\d{8}T\d{6}Z-[0-9a-f]+"
_AGENT = r"[0-9a-f]{16}\.pyz"
_TREE = r"[0-9a-f]{7,64}-[0-9a-f]{10}"


def prune(folder: RoundFolder, request: Json) -> Json:
    """The request has `suites`, `age_s`, `dry_run`, the run ids `fetched` and `kept`, and `strays` to drop
    the runs in neither list too. The answer lists each path that goes, with its size.
    """
    workdir = os.path.dirname(folder.root.rstrip("/"))
    before, fetched = time.time() - request["age_s"], set(request["fetched"])
    rounds, busy = [], set()
    for each, plan in _rounds(workdir):
        wanted = plan["run_id"] in fetched or (request["strays"] and plan["run_id"] not in request["kept"])
        if not each.is_finished():
            busy.add(plan["suite"])
        elif wanted and plan["suite"] in request["suites"] and _is_old(each.path("finished.json"), before):
            rounds.append(each.root)
    # An unfinished round may still start any agent, or use any of its suite's trees.
    agents = [] if busy else list(_agents(workdir, request["agent"], before))
    trees = [tree for suite in set(request["suites"]) - busy for tree in _trees(workdir, suite, before)]
    dropped = []
    for paths, drop in ((rounds, _drop_round), (agents, _drop_agent), (trees, _drop_tree)):
        for path in paths:
            size = _size(path)
            if request["dry_run"] or drop(path):
                dropped.append([readable(path), size])
    return {"dropped": dropped}


def _below(folder: str, pattern: str) -> List[str]:
    """Never through a link, and nothing of another user's."""
    found = []
    for name in names_in(folder):
        path = os.path.join(folder, name)
        with contextlib.suppress(FileNotFoundError):
            if (
                re.fullmatch(pattern, name)
                and not os.path.islink(path)
                and os.stat(path).st_uid == os.getuid()
            ):
                found.append(path)
    return found


def _is_old(path: str, before: float) -> bool:
    try:
        return os.stat(path).st_mtime < before
    except OSError:
        return False


def _rounds(workdir: str) -> Iterator[Tuple[RoundFolder, Json]]:
    for run in _below(os.path.join(workdir, "runs"), _RUN):
        for root in (root for site in _below(run, ".+") for root in _below(site, r"round-\d+")):
            with contextlib.suppress(OSError, TypeError):
                plan = read_json(os.path.join(root, "plan.json")) or {}
                if plan.get("run_id") == os.path.basename(run) and "suite" in plan:
                    yield RoundFolder(root), plan


def _agents(workdir: str, current: str, before: float) -> Iterator[str]:
    for path in _below(os.path.join(workdir, "agents"), _AGENT):
        if os.path.basename(path) != current + ".pyz" and _is_old(path, before):
            with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                if "nightbench_agent/serve.py" in archive.namelist():
                    yield path


def _trees(workdir: str, suite: str, before: float) -> Iterator[str]:
    """Every use of a tree, and every try at building it, writes its lock file anew."""
    for folder in _below(os.path.join(workdir, "sources"), re.escape(native(suite))):
        for tree in _below(folder, _TREE):
            if _is_old(tree + ".lock", before) and not _is_new(tree + ".built", before):
                yield tree


def _is_new(path: str, before: float) -> bool:
    return os.path.exists(path) and not _is_old(path, before)


def _size(path: str) -> int:
    total = 0
    for file in keeping.files_at(path):
        with contextlib.suppress(OSError):
            total += os.lstat(file).st_size
    return total


def _drop_round(root: str) -> bool:
    # The files that prove whose it is go last, so a prune that is cut short can be finished.
    for folder in filter(os.path.isdir, _below(root, ".+")):
        keeping.remove(folder)
    keeping.remove(root)
    keeping.unlink(root + ".cancel")
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(root))
        os.rmdir(os.path.dirname(os.path.dirname(root)))
    return not os.path.exists(root)


def _drop_agent(path: str) -> bool:
    keeping.unlink(path)
    return True


def _drop_tree(tree: str) -> bool:
    with open(tree + ".lock", "ab") as lock:
        if not try_lock(lock):
            return False
        keeping.unlink(tree + ".built")
        keeping.remove(tree)
        if os.path.exists(tree):
            return False
        keeping.unlink(tree + ".lock")
    return True
