"""The runner for images without Python, in this machine's own shells. A process stands for `exec` in a pod."""

import asyncio
import io
import json
import os
import shutil
import subprocess
import tarfile

import pytest

from nightbench.agent.plan import Plan, Step
from nightbench.backends.kubernetes.shell_runner import ShellRunner
from nightbench.backends.protocol import Payload, Work
from nightbench.backends.transport import Exit
from nightbench.suite.kubernetes import KubernetesTarget
from tests.rigs.programs import missing

pytestmark = pytest.mark.slow

LIMIT, END = 100_000, 1000


class Image:
    """Runs a case with only the programs on `path`, and keeps what is fetched."""

    name = "the stand-in pod"

    def __init__(self, folder, path):
        self._folder, self._env = folder, {"PATH": path, "HOME": str(folder)}

    async def sh(self, script, arguments, given, output):
        argv = ["sh", "-c", script, "sh", *arguments]
        done = subprocess.run(argv, input=given, capture_output=True, env=self._env, timeout=120)
        output.write(done.stdout)
        return Exit(done.returncode, done.stderr.decode())

    def run(self, command, init=None, secret=None, **fields):
        secrets = {"PW": "env:PW"} if secret else {}
        step = Step(0, "b", "b", command, timeout_s=60, artifacts_max_bytes=10**6, secrets=secrets, **fields)
        target = KubernetesTarget(backend="kubernetes", namespace="lab", init=init)
        bundle = io.BytesIO()
        tarfile.open(fileobj=bundle, mode="w:gz").close()

        async def payload():
            return Payload(bundle.getvalue(), {"env:PW": secret} if secret else {})

        async def follow():
            work = Work(Plan("run", "suite", "k8s", "", 1, [step]), payload)
            runner = ShellRunner(self, target.model_copy(update={"workdir": str(self._folder)}), work)
            while not (await runner.look(1)).finished:
                pass
            await runner.gather(self._folder / "fetched", False)

        asyncio.run(follow())
        self.case = self._folder / "fetched/cases/0"
        return json.loads((self._folder / "fetched/done/0.json").read_text())

    def text(self, name):
        return (self.case / name).read_text()

    def results(self, report):
        return {file["name"]: self.text(file["kept"]) for file in report["repeats"][0]["files"]}


@pytest.fixture(params=["busybox", "dash", "bash"])
def image(request, tmp_path):
    program, programs = shutil.which(request.param) or missing(f"{request.param} is absent"), tmp_path / "bin"
    programs.mkdir()
    if request.param != "busybox":
        (programs / "sh").symlink_to(program)
        return Image(tmp_path, f"{programs}:{os.defpath}")
    for applet in subprocess.check_output([program, "--list"], text=True).split():
        (programs / applet).symlink_to(program)
    return Image(tmp_path, str(programs))


@pytest.fixture
def small_limits(monkeypatch):
    for module in ("backends.kubernetes.shell_runner", "agent.keeping"):
        monkeypatch.setattr(f"nightbench.{module}.MAX_FILE_BYTES", LIMIT)
    for module in ("shell_runner", "shell_report"):
        monkeypatch.setattr(f"nightbench.backends.kubernetes.{module}.END_BYTES", END)


only_in_busybox = pytest.mark.parametrize("image", ["busybox"], indirect=True)


def test_the_target_s_init_runs_first_and_the_suite_s_variables_win(image):
    init = 'export site=lab size=1; echo "${PW:-no secret}"'
    report = image.run('echo "$site $size"', init, "hunter2", env={"size": "2"})
    assert (report["status"], image.text("repeat-1.stdout.log")) == ("measured", "lab 2\n")
    assert image.text("init.log") == "no secret\n"


def test_nothing_is_measured_after_init_failed(image):
    report = image.run("true", "echo no modules here; exit 3")
    assert (report["code"], report["repeats"]) == ("init_failed", [])
    assert report["reason"] == "the target's init ended with exit code 3; it said: no modules here"


@pytest.mark.parametrize("ending", ["exit 0", "trap 'echo bye' EXIT", "read -r answer || true"])
def test_setup_s_exports_last_however_it_ends_and_whatever_the_profile_does(image, tmp_path, ending):
    for name in (".profile", ".bash_profile", ".bashrc", ".bash_logout"):
        (tmp_path / name).write_text("exec false\n")
    report = image.run('echo "$threads"', setup=f"export threads=8; {ending}")
    assert (report["status"], image.text("repeat-1.stdout.log")) == ("measured", "8\n")


def test_teardown_runs_in_the_case_s_folder_after_the_case_removed_it(image):
    report = image.run('pwd; rm -r "$PWD"', teardown="pwd")
    assert (report["status"], image.text("teardown.log")) == ("measured", image.text("repeat-1.stdout.log"))


def test_a_file_that_two_entries_name_is_listed_once_for_each_pattern(image):
    report = image.run("echo 7 > hpcc.txt", result_files=["hpcc.txt", "hpcc.txt", "*.txt"])
    assert [file["pattern"] for file in report["repeats"][0]["files"]] == ["hpcc.txt", "*.txt"]
    assert image.results(report) == {"hpcc.txt": "7\n"}


def test_two_stars_find_files_at_every_depth(image):
    names = ["out/a.csv", "out/1/a.csv", "out/1/x y/3/a.csv"]
    command = "mkdir -p 'out/1/x y/3'; " + "; ".join(f"echo {n} > '{name}'" for n, name in enumerate(names))
    report = image.run(command, result_files=["out/**/*.csv"], artifacts=["**/3/a.csv"])
    assert image.results(report) == {name: f"{n}\n" for n, name in enumerate(names)}
    assert image.text(f"artifacts/{names[2]}") == "2\n"


def test_a_command_s_odd_files_beside_its_results_hide_no_others(image):
    command = 'cd "${NIGHTBENCH_RESULTS%/*}"; echo 1 > "a b"; mkdir folder; echo 7 > "$NIGHTBENCH_RESULTS"'
    assert (image.run(command)["status"], image.text("repeat-1.results.csv")) == ("measured", "7\n")


@only_in_busybox
def test_thousands_of_results_files_are_all_kept(image):
    report = image.run('for n in $(seq 2001); do echo "$n" > "rank-$n.csv"; done', result_files=["*.csv"])
    assert image.results(report) == {f"rank-{n}.csv": f"{n}\n" for n in range(1, 2002)}


@pytest.mark.usefixtures("small_limits")
def test_a_log_is_trimmed_while_its_command_runs_and_no_number_is_read_from_it(image):
    trimmed = 'while [ -s "${NIGHTBENCH_RESULTS%.results.csv}.stdout.log" ]; do sleep 0.1; done'
    report = image.run(
        f"echo first; yes \"$PW\" 2>&- | head -n 20000 || true; {trimmed}; printf '\\nlast\\n'",
        secret="hunter2!",
    )
    log = image.text("repeat-1.stdout.log")
    assert (report["status"], report["repeats"][0]["cut"]) == ("measured", ["repeat-1.stdout.log"])
    assert (log[:6], log[-5:], len(log) < 3 * END) == ("first\n", "last\n", True)
    assert set(log.splitlines()) == {"first", "***", "[a part is left out]", "last"}
    assert "repeat-1.stdout.log grew past 100,000 bytes, and only its two ends are kept" in report["notes"]


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("into", ["", "> side.log"])
def test_a_case_does_not_pass_on_a_log_that_fail_on_could_not_read_whole(image, into):
    command = f"{{ seq 30000; echo FATAL; seq 30000; }} {into}"
    assert image.run(command, fail_on=["FATAL"], logs=["*.log"])["code"] == "too_large"


@pytest.mark.usefixtures("small_limits")
def test_a_file_that_is_not_whole_is_never_passed_off_as_whole(image):
    report = image.run("seq 30000 > big.csv", result_files=["big.csv"], artifacts=["big.csv"])
    assert report["repeats"][0]["files"] == [{"pattern": "big.csv", "name": "big.csv", "bytes": 168_894}]
    assert "only the first 100,000 bytes of big.csv (168,894) are kept" in report["notes"]


def test_a_secret_is_in_no_name_and_files_stay_apart(image):
    command = "echo 1 > \"$PW.txt\"; echo 2 > '***.txt'"
    report = image.run(command, secret="hunter2", result_files=["*.txt"], artifacts=["*.txt"])
    assert sorted(image.text(file["kept"]) for file in report["repeats"][0]["files"]) == ["1\n", "2\n"]
    assert "hunter2" not in json.dumps(report) + str(list(image.case.rglob("*")))
    assert "a secret is masked in the name of ***.txt" in report["notes"]


def test_masking_hides_no_fatal_line_and_its_quote_holds_no_part_of_a_secret(image):
    command = 'for n in $(seq 40); do printf "$PW "; done; echo "$PW: FATAL"'
    report = image.run(command, secret="postgres", fail_on=["postgres: FATAL"])
    assert report["reason"] == f'the output matched fail_on: "{"*** " * 40}***: FATAL"'
