"""A program is missing only where the command plainly starts with it, and nothing could supply it."""

import sys

import pytest

from nightbench.agent.checks import programs
from nightbench.agent.checks.first_word import start_of
from nightbench.agent.plan import Plan, Step

VARIABLES = {"python": "/opt/my env/python", "launcher": "mpirun -n 2", "empty": "", "root": "/opt"}
FILES = {
    "run.sh": "#!/bin/sh -e",
    "binary": "",
    "data/notes": None,
    "bench.py": None,
    "dos.sh": "#!/bin/sh\r",
    "old.py": "#!/usr/bin/env absent",
    "moved.py": "#! /no/python -u",
    "split.py": "#!/usr/bin/env -S absent -u",
}


@pytest.mark.parametrize(
    ("script", "program"),
    [
        ("tool --size 1 > out", "tool"),
        ("tool>out", "tool"),
        ("# it's first\n\n  tool \\\n --size 1", "tool"),
        ("A=1 B='x y' exec tool", "tool"),
        ('set -x; export no_proxy="a,${no_proxy:-${NO_PROXY:-}}"  # why\nulimit -n 99 && tool', "tool"),
        ('"$python" x.py', "/opt/my env/python"),
        ("env A=1 nohup tool", "tool"),
        ("env -i tool", None),
        ("env | tool", None),
        ("$launcher tool", "mpirun"),
        ("${root}/bin/'my tool'", "/opt/bin/my tool"),
        ("'$python'", "$python"),
        ("$empty tool", None),
        ("$unknown/tool", None),
        ("${python:-python3} x.py", None),
        ("root=/srv; $root/tool", None),
        ("PATH=/opt:$PATH tool", None),
        ("export PATH=/opt:$PATH\ntool", None),
        ('export "PATH=/opt:$PATH"\ntool', None),
        ("set +e\ntool", None),
        ("n=$(nproc) tool", None),
        ("n=$((1 + 1)) tool", None),
        ("sizes=(1 2)\ntool", None),
        ("$(which tool) x", None),
        ("`which tool` x", None),
        ("tool() { true; }; tool", None),
        ("(cd x; tool)", None),
        ("{ tool; }", None),
        ("2>err tool", None),
        ("time -p tool", None),
        ("bin/tool-*", None),
        ("exec > log; tool", None),
        ("", None),
    ],
)
def test_the_first_word(script, program):
    start = start_of(script, VARIABLES)
    assert (start and start.program) == program


def checked(command, plan=None, **keys):
    step = Step(0, "b", "b", command, files="digest", **keys)
    files = {"digest": FILES}
    row = programs.check(Plan("run", "suite", "rig", "", 1, [step], **plan or {}), [step], files)
    return row["ok"], row["detail"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Its login shell has one more program."""
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".bash_profile").write_text("echo Welcome; PATH=$PATH:$HOME; module() { :; }\n")
    (tmp_path / "of-login").touch(0o755)
    (tmp_path / "plain").touch()


@pytest.mark.parametrize(
    ("command", "keys", "ok", "said"),
    [
        ("sleep 1", {}, True, "/sleep"),
        ("echo 1 > out", {}, True, "found echo"),
        ("./run.sh", {}, True, "./run.sh"),
        ("~/of-login", {}, True, "/of-login"),
        ('"$tool" 1', {"env": {"tool": "sleep"}}, True, "/sleep"),
        ("sleep 1", {"setup": "module load x"}, True, "module"),
        ("true", {"service": {"command": "of-login", "ready": "true", "env": {}}}, True, "/of-login"),
        ("absent", {}, False, "b: absent is not on the PATH"),
        ('"$tool" 1', {"env": {"tool": "absent"}}, False, "absent is not on the PATH"),
        ("run.sh", {}, False, "write `./run.sh`"),
        ("./absent", {}, False, "not among its files"),
        ("data/notes", {}, False, "chmod +x"),
        ("~/plain", {}, False, "chmod +x"),
        ("of-login", {}, False, "only in a login shell"),
        ("true", {"setup": "absent"}, False, "b's setup: absent"),
        (
            "true",
            {"service": {"command": "absent", "ready": "true", "env": {}}},
            False,
            "b's service: absent",
        ),
        ("absent", {"setup": "true"}, None, "its setup"),
        ("./absent", {"before_each": "true"}, None, "its before_each"),
        ("absent", {"plan": {"setup": "true"}}, None, "the suite's setup"),
        ("absent", {"build": "./configure"}, None, "the source's build"),
        ("absent", {"skip_exit_code": 127}, None, "skip_exit_code"),
        ("absent", {"container": {"image": "python"}}, None, "in a container"),
        ("$PWD/run.sh", {}, True, "./run.sh"),
        ("/usr/bin", {}, False, "there is no program"),
        (
            "plain",
            {"service": {"command": "plain", "ready": "true", "env": {}}},
            False,
            "b's service, b: plain",
        ),
        ("./binary", {}, True, "./binary"),
        ("./split.py", {}, True, "./split.py"),
        ("./dos.sh", {}, False, "Windows line ends"),
        ("./old.py", {}, False, "./old.py needs absent, and absent is not on the PATH"),
        ("./moved.py", {}, False, "there is no program /no/python"),
        ("./old.py", {"setup": "true"}, None, "absent is not there now"),
        ("scripts/run.sh", {}, False, "write `./run.sh`"),
        ("sh bench.py", {}, True, "/sh"),
        ("sh /no/where.sh", {}, False, "there is no /no/where.sh"),
        ("sh /in/image.sh", {"container": {"image": "python"}}, None, "in a container"),
        ("source venv/bin/activate\nsleep 1", {}, False, "./venv/bin/activate is not among its files"),
        ("sleep 1", {"setup": ". ~/venv/bin/activate"}, False, "b's setup: there is no /"),
        ("sleep 1", {"plan": {"setup": "./run.sh"}}, False, "it gets no files"),
        ("source ~/plain; absent", {}, None, "not looked for"),
        ("source plain.sh", {"before_each": "true"}, None, "its before_each"),
        ("cd /no/where && absent", {}, False, "there is no /no/where"),
        ("cd ~ && absent", {}, None, "not looked for"),
        ("sh forgotten.sh", {}, False, "./forgotten.sh is not among its files"),
        ('"$python" forgotten.py', {"env": {"python": sys.executable}}, False, "./forgotten.py is not among"),
        ("$python out.py", {"env": {"python": f"{sys.executable} -m tool"}}, True, "python"),
        ("sh made.sh", {"setup": "true"}, None, "its setup"),
        ("module load x; sleep 1", {}, False, "move that line to `setup`"),
        ("echo start\nabsent", {}, None, "not looked for"),
        ("absent\nsleep 1 || true", {}, False, "absent is not on the PATH"),
        ("absent; sleep 1 || true", {}, False, "absent is not on the PATH"),
        ("absent\n(sleep 1)", {}, False, "absent is not on the PATH"),
        ("eval absent", {}, None, "not looked for"),
        ("absent || true", {}, None, "||"),
        ("$NIGHTBENCH_SOURCE/tool", {}, None, "not looked for"),
        ("cd x && absent", {}, None, "not looked for"),
        ("for n in 1 2; do absent; done", {}, None, "not looked for"),
    ],
)
def test_what_is_said_of_a_command(command, keys, ok, said):
    found, detail = checked(command, **keys)
    assert (found, said in detail) == (ok, True), detail


@pytest.mark.parametrize("name", ["DECLARED", "ITS_SOURCE", "HF_TOKEN"])
def test_no_secret_is_filled_in(name, monkeypatch):
    monkeypatch.setenv(name, "hunter2")
    ok, detail = checked(f"A= ${name} tool", secrets={"DECLARED": "env:ITS_SOURCE"})
    assert (ok, "hunter2" in detail) == (None, False)


def test_a_login_script_that_ends_the_shell_fails_only_a_suite_that_needs_one(tmp_path):
    (tmp_path / ".bash_profile").write_text("exec sh\n")
    assert checked("sleep 1")[0] is True
    ok, detail = checked("sleep 1", setup="true")
    assert (ok, "a login script hangs or ends the shell" in detail) == (False, True)
    service = {"command": "of-login", "ready": "true", "env": {}}
    detail = checked("absent", service=service)[1]
    assert [said in detail for said in ("ends the shell", "absent is not", "of-login")] == [True, True, False]
