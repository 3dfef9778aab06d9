"""Options of sbatch, as a suite's `extra_args` or a batch script's `#SBATCH` lines give them."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nightbench.agent.slurm.notation import limit_minutes

# By long name. None is the value of an option that takes none.
Options = dict[str, str | None]

_SHORT_WITH_VALUE = {
    "A": "account",
    "a": "array",
    "B": "extra-node-info",
    "b": "begin",
    "C": "constraint",
    "c": "cpus-per-task",
    "D": "chdir",
    "d": "dependency",
    "e": "error",
    "F": "nodefile",
    "G": "gpus",
    "i": "input",
    "J": "job-name",
    "L": "licenses",
    "M": "clusters",
    "m": "distribution",
    "N": "nodes",
    "n": "ntasks",
    "o": "output",
    "p": "partition",
    "q": "qos",
    "S": "core-spec",
    "t": "time",
    "w": "nodelist",
    "x": "exclude",
}
_SHORT_SWITCHES = {
    "H": "hold",
    "k": "no-kill",
    "O": "overcommit",
    "Q": "quiet",
    "s": "oversubscribe",
    "v": "verbose",
    "W": "wait",
}
_OURS = ("job-name", "output", "error", "open-mode", "chdir", "parsable", "quiet", "wait")
_REFUSED = {
    "array": "use a matrix instead",
    "clusters": "export SLURM_CLUSTERS in the target's init instead",
    "cluster": "export SLURM_CLUSTERS in the target's init instead",
    "wrap": "use command instead",
    "input": "redirect the input in the command instead",
    "test-only": "remove it",
}
# sbatch refuses, or adds up, two of one family.
_MEMORY = ("mem", "mem-per-cpu", "mem-per-gpu")
_GPUS = ("gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket")


@dataclass(frozen=True)
class BatchScript:
    text: str
    options: Mapping[str, str | None]
    chdir: str | None


def extra_options(arguments: Iterable[str]) -> Options:
    options = _parsed([word for argument in arguments for word in _words(argument, comments=False)])
    for name in options.keys() & set(_OURS):
        raise ValueError(f"nightbench sets --{name} itself; remove it")
    return options


def batch_script(text: str) -> BatchScript:
    text = text.replace("\r\n", "\n")
    if not re.match(r"#! *\S", text):
        raise ValueError("a batch script starts with a line such as #!/bin/bash; add one")
    words: list[str] = []
    for line in text.split("\n"):
        if re.match(r"#SBATCH\s", line):
            words += _words(line.removeprefix("#SBATCH"), comments=True)
        elif line.strip() and not line.lstrip().startswith("#"):
            break  # as sbatch does, at the first command
    if {"hetjob", "packjob"} & set(words):
        raise ValueError("heterogeneous jobs are not supported; ask for one kind of node")
    options = _parsed(words)
    return BatchScript(text, {k: v for k, v in options.items() if k not in _OURS}, options.get("chdir"))


def overridden(base: Mapping[str, str | None], above: Mapping[str, str | None]) -> Options:
    kept = dict(base)
    if above.keys() & set(_MEMORY):
        kept = {name: value for name, value in kept.items() if name not in _MEMORY}
    if asks_for_gpus(above):
        others = ",".join(entry for entry in (kept.get("gres") or "").split(",") if not _is_gpu(entry))
        kept = {name: value for name, value in kept.items() if name not in (*_GPUS, "gres")}
        kept |= {"gres": others} if others else {}
    return kept | dict(above)


def asks_for_gpus(options: Mapping[str, str | None]) -> bool:
    return bool(options.keys() & set(_GPUS)) or any(map(_is_gpu, (options.get("gres") or "").split(",")))


def _is_gpu(entry: str) -> bool:
    return entry.partition(":")[0] == "gpu"


def _words(text: str, comments: bool) -> list[str]:
    try:
        return shlex.split(text, comments=comments)
    except ValueError:
        raise ValueError(f"a quote is not closed in {text.strip()}") from None


def _parsed(words: list[str]) -> Options:
    options: Options = {}
    words = words[::-1]
    while words:
        name, value = _option(words.pop())
        if value is None and words and not words[-1].startswith("-"):
            value = words.pop()
        if name in _REFUSED:
            raise ValueError(f"--{name} cannot be used; {_REFUSED[name]}")
        if name == "time":
            limit_minutes(value or "")
        options[name] = value
    return options


def _option(word: str) -> tuple[str, str | None]:
    if long := re.fullmatch(r"--([a-z][a-z0-9_-]*)(?:=(.*))?", word, re.DOTALL):
        return long[1], long[2]
    if word[:1] == "-" and word[1:2] in _SHORT_WITH_VALUE:
        return _SHORT_WITH_VALUE[word[1]], word[2:] or None
    if word[:1] == "-" and word[1:] in _SHORT_SWITCHES:
        return _SHORT_SWITCHES[word[1]], None
    raise ValueError(
        f'"{word}" is not an option of sbatch; write --name=value, and quote a value with spaces'
    )
