"""Looks for the programs that a plan's commands start with, as bash will."""

import contextlib
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import tempfile
from typing import Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..plan import Json, Plan, Step
from ..secrets import looks_secret
from ..shell import LOGIN_REMEDY
from ..text import native
from .first_word import Start, start_of
from .rows import Part, by_outcome, row, some

_PATIENCE_S = 20
_MARK = "\n--nightbench-programs--\n"
# A login script may print, so the answers follow a mark.
_LOOK_UP = """printf %s "$0"; for name; do
  kind=$(type -t -- "$name")
  if [[ $kind == file ]]; then kind=$(type -P -- "$name"); [[ -f $kind && -x $kind ]] || kind=; fi
  printf '%s\\0' "$kind"
done"""
_OF_THE_SHELL = ("builtin", "keyword")
_RUN_NOTHING = ("true", "false", ":", "exit", "echo", "printf", "test")
_READS_A_SCRIPT = re.compile(r"python[\d.]*|bash|sh")
_INTERPRETER = re.compile(r"#![ \t]*(?:/usr/bin/env[ \t]+([\w.+]+[\w.+-]*)\s*$|(/\S+))")
_SUITES_SETUP = "the suite's setup"
_IN_AN_IMAGE = (None, "not looked for, since it runs in a container that was not started")
_NOT_PLAIN = (None, "not looked for, since it does not plainly start with a program")


# By name: None if it may not be run, and otherwise its #! line, which may be empty.
Files = Mapping[str, Optional[str]]


class _Script(NamedTuple):
    title: str
    text: str
    variables: Mapping[str, str]
    files: Optional[Files]  # in its folder; None in the source's tree
    in_login_shell: bool
    after: Optional[str]  # what runs before it, and so may supply its program
    container: Optional[Json] = None


# Of a container, the variables, a program and whether its shell is a login shell, as `Containers.look_up`.
InImage = Callable[[Json, Mapping[str, str], str, bool], Optional[str]]


def check(
    plan: Plan,
    steps: Sequence[Step],
    files: Json,
    on_login_node: bool = False,
    in_image: InImage = lambda *_: None,
) -> Json:
    every = [(each, start_of(each.text, each.variables)) for each in _scripts(plan, steps, files)]
    starts = [(script, start) for script, start in every if not script.container]
    names = sorted({name for script, start in starts if start for name in _on_the_host(script, start)})
    plain = _look_up(names, ["--norc"])
    if plain is None:
        return row("programs", [(False, "bash gave no answer; see whether a folder of the PATH hangs")])
    missing, logs_in = [name for name in names if name not in plain], any(s.in_login_shell for s, _ in starts)
    after_login = _look_up(missing, ["-l"]) if missing or logs_in else {}
    parts: List[Part] = []
    if after_login is None and logs_in:
        said = "no setup, service or build would run, since a login script hangs or ends the shell; "
        parts.append((False, said + LOGIN_REMEDY))
        every = [(script, start) for script, start in every if script.container or not script.in_login_shell]
    found: List[str] = []
    others: List[Tuple[str, Part]] = []
    for script, start in every:
        if start and script.container and not _is_relative(start.program):
            ok, text = _in_image(script, start, in_image)
        else:
            ok, text = (
                _judged(script, start, plain, after_login or {}, on_login_node) if start else _NOT_PLAIN
            )
        if not ok:
            others.append((script.title, (ok, text)))
        elif text not in found:
            found.append(text)
    where = "found on the login node: " if on_login_node else "found "
    parts += by_outcome(others) + ([(True, where + some(found))] if found else [])
    return row("programs", parts or [(None, "not looked for, since no case would run here")])


def _scripts(plan: Plan, steps: Sequence[Step], files: Json) -> Iterator[_Script]:
    # A value that is filled in may be shown.
    secret = {*plan.secrets, *(name for step in steps for name in step.secrets)}
    secret.update(source.partition(":")[2] for source in plan.secret_sources())
    inherited = {
        name: text
        for name, text in os.environ.items()
        if not (name.startswith("NIGHTBENCH_") or name in secret or looks_secret(name, text))
    }
    shared = {**inherited, "PWD": ".", **plan.env}
    first = _SUITES_SETUP if plan.setup else None
    if plan.setup and steps:
        yield _Script(_SUITES_SETUP, plan.setup, shared, {}, True, None)
    for step in steps:
        name, own, inside = step.benchmark, files.get(step.files or "", {}), step.containers()
        box, server_box = inside.get("benchmark"), inside.get("service")
        # A container has its image's variables, and not the host's.
        base, server_base = ({"PWD": ".", **plan.env} if each else shared for each in (box, server_box))
        variables = {**base, **step.env}
        after = first
        if step.build:
            yield _Script(
                "the source's build", step.build, variables if box else shared, None, True, after, box
            )
            after = "the source's build"
        if step.service:
            server = {**server_base, **step.service["env"]}
            yield _Script(name + "'s service", step.service["command"], server, own, True, after, server_box)
            yield _Script(name + "'s ready", step.service["ready"], server, own, False, after, server_box)
        if step.setup:
            yield _Script(name + "'s setup", step.setup, variables, own, True, after, box)
            after = "its setup"
        if step.before_each:
            yield _Script(name + "'s before_each", step.before_each, variables, own, False, after, box)
            after = after or "its before_each"
        excuse = "its skip_exit_code" if step.skip_exit_code == 127 else None
        yield _Script(name, step.command, variables, own, False, after or excuse, box)


def _is_relative(program: str) -> bool:
    return "/" in program and not program.startswith("/")


def _on_the_host(script: _Script, start: Start) -> List[str]:
    """The program, or for one of its files the interpreter that it names."""
    if not _is_relative(start.program):
        return [start.program]
    line = (script.files or {}).get(posixpath.normpath(start.program))
    named = _INTERPRETER.match(line or "")
    return [named.group(1) or named.group(2)] if named and not script.container else []


def _look_up(names: Sequence[str], options: Sequence[str]) -> Optional[Dict[str, str]]:
    """Of those that bash finds, the path or the kind. None if it never came to look."""
    # Not a pipe, which a daemon that a login script starts would hold open.
    with tempfile.TemporaryFile() as output, contextlib.suppress(subprocess.TimeoutExpired):
        argv = ["bash", *options, "-c", _LOOK_UP, _MARK, *map(native, names)]
        subprocess.run(
            argv, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.DEVNULL, timeout=_PATIENCE_S
        )
        output.seek(0)
        _, began, printed = output.read().decode("utf-8", "replace").partition(_MARK)
        if began:
            return {name: answer for name, answer in zip(names, printed.split("\0")) if answer}
    return None


def _judged(
    script: _Script,
    start: Start,
    plain: Mapping[str, str],
    after_login: Mapping[str, str],
    on_login_node: bool,
) -> Part:
    program = start.program
    ok, text = _in_folder(program, script.files) if _is_relative(program) else (True, "")
    absent = _absent_argument(script, start)
    for name in _on_the_host(script, start) if ok else ():
        place = plain.get(name) or (after_login.get(name) if script.in_login_shell else None)
        if place in _OF_THE_SHELL and not (absent or (start.is_alone and name in _RUN_NOTHING)):
            return _NOT_PLAIN
        if place:
            text = text or (place if place.startswith("/") else name)
        else:
            needs = "{0} needs {1}, and ".format(program, name) if text else ""
            program, ok, text = name, False, needs + _missing(name, script.files or {}, after_login.get(name))
    if ok and absent:
        program, ok, text = absent, False, "there is no {}; make it, or correct the path".format(absent)
        if _is_relative(absent):
            ok, text = _in_folder(absent, script.files)
    if ok is not False:
        return ok, text
    if script.after or start.has_fallback:
        return None, "{} is not there now, but {} may see to that".format(program, script.after or "its ||")
    if script.title == _SUITES_SETUP and _is_relative(program):
        return False, "it gets no files; write the whole path of {}, or use a benchmark's `setup`".format(
            program
        )
    if on_login_node and not _is_relative(program) and program not in (script.files or {}):
        look = "ls -d " if program == absent else "type "
        asked = "srun bash -c " + shlex.quote(look + shlex.quote(program))
        return None, "{} is not on the login node; ask a node with `{}`".format(program, asked)
    return False, text


def _in_image(script: _Script, start: Start, look_up: InImage) -> Part:
    place = look_up(script.container or {}, script.variables, start.program, script.in_login_shell)
    if place is None:
        return _IN_AN_IMAGE
    found = {start.program: place if "/" in place else "builtin"} if place else {}
    ok, text = _judged(script, start, found, {}, on_login_node=False)
    if ok is False and not place and start.program not in (script.files or {}):
        return False, "{} is not in its image; add it there, or choose another image".format(start.program)
    return ok, text + " in an image" * bool(ok)


def _absent_argument(script: _Script, start: Start) -> Optional[str]:
    """The file of `python3 bench.py` or `source env/activate`, or the folder of `cd /data`, if it is not there."""
    path = start.argument or ""
    if start.program == "cd":
        is_needed = path.startswith("/")  # The list of files has no empty folders.
    elif start.program in ("source", "."):
        is_needed = bool(path)
    else:
        reads = _READS_A_SCRIPT.fullmatch(posixpath.basename(start.program))
        is_needed = bool(reads) and path.endswith((".py", ".sh"))
    name = posixpath.normpath(path)
    if not is_needed or name.startswith(("..", "-")):
        return None
    if name.startswith("/"):
        return None if script.container or os.path.exists(native(path)) else path
    # A shell also looks for a bare name on the PATH, which may be another's than ours.
    is_bare = "/" not in path and not path.endswith(".py")
    if is_bare and (script.container or script.in_login_shell or shutil.which(native(name), os.R_OK)):
        return None
    return None if script.files is None or name in script.files else "./" + name


def _in_folder(program: str, files: Optional[Files]) -> Part:
    name = posixpath.normpath(program)
    if files is None or name.startswith(".."):
        return None, "{} is not looked for, since its folder is made by the run".format(program)
    if name not in files:
        if posixpath.basename(name) in files:
            return False, "{} is copied without its folder; write `./{}`".format(
                program, posixpath.basename(name)
            )
        return False, (
            "{} is not among its files; add it to `files`, or write its whole path, "
            "which in a source starts with `$NIGHTBENCH_SOURCE/`".format(program)
        )
    line, mend = files[name], "in the folder that it is copied from, run `{} {}`"
    if line is None:
        return False, program + " may not be run; " + mend.format("chmod +x", shlex.quote(name))
    if line.endswith("\r"):
        return False, program + " has Windows line ends; " + mend.format(
            r"sed -i 's/\r$//'", shlex.quote(name)
        )
    return True, program


def _missing(program: str, files: Files, after_login: Optional[str]) -> str:
    if program in files:
        return "{0} is among its files, but not on the PATH; write `./{0}`".format(program)
    if after_login == "function":  # Unless it is exported, an `init` would not pass it on.
        return "{} is a function of the login shell; move that line to `setup`".format(program)
    if after_login:
        return '{} is found only in a login shell; give the target `init: "true"`'.format(program)
    if os.path.isfile(native(program)) and "/" in program:
        return "{} may not be run; run there `chmod +x {}`".format(program, shlex.quote(program))
    if "/" in program:
        return "there is no program {}; install it, or correct the path".format(program)
    remedy = "install it, or give the target `init: export PATH=FOLDER:$PATH`"
    return "{} is not on the PATH; {}".format(program, remedy)
