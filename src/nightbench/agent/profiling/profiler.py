"""The shell text of one profiled repeat, and why it gave no profile."""

import gzip
import os
import re
import shlex
import zlib
from typing import Dict, List, Optional

from .. import keeping
from ..launch import agent_command
from ..logs import size_of
from ..plan import Step
from ..reasons import COMMAND_FAILURES, Reason
from ..shell import Ran, exit_reason
from ..state import Unmeasured
from ..text import last_lines, read_text, readable

SUFFIX = ".profile"
"""Of the folder that holds a repeat's files, which are named by number."""
MAX_BYTES = 200_000_000
_MAX_RECORDING_BYTES = 2_000_000_000
_NOT_FOUND = 127

# A profiler may hide the command's exit code or exit badly after a good profile, so the code goes into a file.
_SCRIPT = """
command -v {program} >/dev/null || exit {not_found}
scratch={scratch}
{record} bash --norc -c 'bash --norc -e -o pipefail "$0/command"; echo $? >"$0/exit"' "$scratch" || true
[[ $(cat "$scratch/exit" 2>/dev/null) == 0 ]] || exit 1
{convert}
"""
_TOOLS = {
    # Optimised code seldom has frame pointers. The build ids and BPF events would cost a second and a cache in ~.
    "perf": (
        "perf record --no-buildid --no-buildid-cache $(perf record -h 2>&1 | grep -om1 -e --no-bpf-event) "
        '-e cpu-clock -c {period_ns} --call-graph dwarf,16384 -o "$scratch/recording" --',
        'perf script -f -i "$scratch/recording" -F period,ip,sym,dso --no-inline | {fold} >"$scratch/stacks.out"',
    ),
    # It ends, and kills the command, as soon as no Python runs. So one waits around the command.
    "py-spy": (
        "PYTHONPATH=$scratch${{PYTHONPATH:+:$PYTHONPATH}} "
        'py-spy record --format raw --subprocesses --nolineno --rate {rate} --output "$scratch/stacks.out" -- '
        '{python} -I -S "$scratch/around.py"',
        "",
    ),
    "nsys": (
        "nsys profile --trace=cuda --cuda-graph-trace=node --sample=none --cpuctxsw=none "
        '--output="$scratch/recording"',
        "nsys stats --report cuda_gpu_kern_sum,cuda_gpu_mem_time_sum --format csv "
        '--output "$scratch/stacks" "$scratch/recording.nsys-rep"',
    ),
}
# py-spy finds a process some tenths of a second after its start, by chance, and would miss that much of the work.
# So each Python that the command itself starts first waits, and then goes on as usual.
_SITE_CUSTOMIZE = """
import os, sys, time
ours, module = os.path.dirname(__file__), sys.modules.pop(__name__)
sys.path[:] = [each for each in sys.path if each != ours]
os.environ["PYTHONPATH"] = ":".join(each for each in os.environ["PYTHONPATH"].split(":") if each != ours)
def nightbench_waits():
    time.sleep(0.8)
nightbench_waits()
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = module
"""
_AROUND = """
def nightbench_waits():
    import subprocess, sys
    subprocess.call(sys.argv[1:])
nightbench_waits()
"""
OWN_FRAME = "nightbench_waits ("
"""py-spy now and then takes a waiting thread for active, so the stacks of these two waits are left out."""
_INSTALL = {
    "perf": "install linux-perf, linux-tools or perf there",
    "py-spy": "run `pip install py-spy` in the benchmark's environment",
    "nsys": "install Nsight Systems there, or load its module in setup",
}
_LOST = re.compile(r"lost \d+ chunks|and lost \d+\.\d+%|behind in sampling")


class Profiler:
    def __init__(self, step: Step, scratch: str, cwd: str) -> None:
        assert step.profile is not None
        self._asked, self._command, self._scratch, self._cwd = step.profile, step.command, scratch, cwd
        self._tool: str = step.profile["tool"]
        self._is_contained = bool(step.container)

    def begin(self) -> str:
        """Returns what to run in place of the command."""
        keeping.fresh_folder(self._scratch)
        if self._tool not in _TOOLS:
            # Also those in a folder, where PyTorch gives each trace a new name.
            for _, path in keeping.found_by(self._cwd, [self._asked["file"]]):
                keeping.unlink(path)
            return str(self._asked["command"])
        # In a file, since a profiler may copy command lines into its output.
        for name, text in (
            ("command", self._command),
            ("sitecustomize.py", _SITE_CUSTOMIZE),
            ("around.py", _AROUND),
        ):
            with open(os.path.join(self._scratch, name), "wb") as file:
                file.write(text.encode("utf-8"))
        period_s = self._asked.get("period_s") or 1
        python, *arguments = (shlex.quote(readable(word)) for word in agent_command("profiling.perf.fold"))
        python = "python3" if self._is_contained else python
        fold = " ".join([python, *arguments])
        record, convert = (
            each.format(period_ns=round(period_s * 1e9), rate=round(1 / period_s), fold=fold, python=python)
            for each in _TOOLS[self._tool]
        )
        scratch = shlex.quote(readable(self._scratch))
        return _SCRIPT.format(
            program=self._tool, not_found=_NOT_FOUND, scratch=scratch, record=record, convert=convert
        )

    def variables(self) -> Dict[str, str]:
        return {} if self._tool in _TOOLS else {"NIGHTBENCH_COMMAND": self._command}

    def watch(self) -> bool:
        if size_of(os.path.join(self._scratch, "recording")) > _MAX_RECORDING_BYTES:
            raise _too_large("perf's recording", _MAX_RECORDING_BYTES)
        return False

    def end(self, ran: Ran, stem: str) -> Ran:
        """With the profile's files in the folder `stem + SUFFIX`, or else with why there are none."""
        try:
            if ran.why is None:
                self._keep(stem + SUFFIX)
            elif ran.why.code in COMMAND_FAILURES and self._tool in _TOOLS:
                raise self._failure(ran, stem + ".stdout.log", stem + ".stderr.log")
        except Unmeasured as why:
            keeping.remove(stem + SUFFIX)
            return ran._replace(why=why)
        finally:
            keeping.remove(self._scratch)
        return ran

    def notes(self, stem: str) -> List[str]:
        said = " ".join(last_lines(stem + end, 50) for end in (".stdout.log", ".stderr.log"))
        note = "{} could not keep up, so its times may be too low".format(self._tool)
        return [note] if self._tool in _TOOLS and _LOST.search(said) else []

    def _failure(self, ran: Ran, out: str, err: str) -> Unmeasured:
        code, said = read_text(os.path.join(self._scratch, "exit")), last_lines(err, 40)
        if code is None and ran.exit_code == _NOT_FOUND:
            where = "image" if self._is_contained else "target"
            reason = "{} is not on the {}'s PATH; {}".format(self._tool, where, _INSTALL[self._tool])
            return Unmeasured(Reason.EXIT_CODE, reason)
        if code is None or code == "0":
            reason = self._refusal(said) or "{} failed; it said: {}".format(
                self._tool, last_lines(err) or last_lines(out)
            )
            return Unmeasured(Reason.EXIT_CODE, reason)
        return exit_reason("under {}, the command".format(self._tool), int(code), out, err)

    def _refusal(self, said: str) -> Optional[str]:
        if self._tool == "perf" and re.search("perf_event_paranoid|No permission|not permitted", said):
            level = read_text("/proc/sys/kernel/perf_event_paranoid")
            if level and int(level) > 1:
                remedy = "as root, run `sysctl kernel.perf_event_paranoid=1`"
                return "perf is forbidden, since perf_event_paranoid is {}; {}".format(level, remedy)
            return "perf is forbidden here; give the user or the container CAP_PERFMON"
        if self._tool == "py-spy" and re.search("Permission [Dd]enied|not permitted|SYS_PTRACE", said):
            return (
                "py-spy may not read the process; set kernel.yama.ptrace_scope=1, or give the pod SYS_PTRACE"
            )
        return None

    def _keep(self, folder: str) -> None:
        """Unpacked, so that secrets are masked in them like in any log."""
        where, pattern = (
            (self._scratch, "stacks*") if self._tool in _TOOLS else (self._cwd, self._asked["file"])
        )
        found = keeping.found_by(where, [pattern])
        if not found:
            reason = "the profile's command left no file {}; correct profile.file".format(pattern)
            raise Unmeasured(
                Reason.MISSING_METRIC,
                "{} wrote no profile".format(self._tool) if self._tool in _TOOLS else reason,
            )
        os.makedirs(folder)
        room = MAX_BYTES
        for number, (_, path) in enumerate(found):
            try:
                room -= _copy(path, os.path.join(folder, str(number)), room)
            except (EOFError, zlib.error, OSError) as error:
                reason = "{} cannot be kept: {}".format(readable(os.path.basename(path)), error)
                raise Unmeasured(Reason.UNREADABLE_RESULTS, reason) from None


def _copy(path: str, destination: str, room: int) -> int:
    size = 0
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file, open(destination, "wb") as copy:
        for piece in iter(lambda: file.read(1 << 20), b""):
            size += copy.write(piece)
            if max(size, size_of(path)) > room:
                raise _too_large("the profile", MAX_BYTES)
    return size


def _too_large(what: str, limit: int) -> Unmeasured:
    reason = "{} passed the limit of {:,} MB; profile a shorter run, with profile.command"
    return Unmeasured(Reason.TOO_LARGE, reason.format(what, limit // 10**6))
