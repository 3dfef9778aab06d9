"""From what shell_runner.sh wrote to the files and the report that the agent would have left."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from nightbench.agent import keeping, secrets
from nightbench.agent.plan import Json, Step
from nightbench.agent.reasons import HOOK_FAILURES, Reason
from nightbench.agent.shell import exit_reason, skipped_itself, timed_out
from nightbench.agent.state import RoundFolder, Unmeasured, cancelled
from nightbench.backends.kubernetes.pods import put_json

NO_TELEMETRY = "there is no telemetry and no record of the hardware, since the image lacks bash or Python 3.6"
_EVENT = re.compile(r"^(clock|start|timeout|end|finished) ([\w-]+) (\d+\.\d+) (\d*)$", re.MULTILINE)


def fatal_output(step: Step, texts: Iterable[str]) -> Unmeasured | None:
    for text in texts if step.fail_on else ():
        for match in filter(None, (re.search(pattern, text, re.MULTILINE) for pattern in step.fail_on)):
            start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - 200)
            line = text[start : match.start() + 400].partition("\n")[0].strip()
            return Unmeasured(Reason.FATAL_PATTERN, f'the output matched fail_on: "{line}"')
    return None


def write_report(
    step: Step, files: Iterable[tuple[str, int, bytes]], hidden: Collection[str], into: Path
) -> None:
    folder = into / "cases" / str(step.number)
    folder.mkdir(parents=True, exist_ok=True)
    cut = []
    for name, size, content in files:
        (folder / name).write_bytes(content)
        cut += [name] if size > len(content) else []
    events = _EVENT.findall(_take(folder / "events").decode(errors="replace"))
    kept = _place_kept(folder)
    secrets.store(RoundFolder(str(into)), "sent", {str(n): value for n, value in enumerate(hidden)})
    secrets.seal(RoundFolder(str(into)))
    report = _report(step, events, folder)
    for repeat in report["repeats"]:
        repeat["files"] = kept.get(f"{repeat['name']}.files", [])
        repeat["cut"] = [name for name in cut if name.startswith(f"{repeat['name']}.")]
    report["notes"] += keeping.unkept_notes(kept.get("artifacts", ()))
    logs = (path for path in (*folder.glob("*.log"), *folder.glob("logs/**/*")) if path.is_file())
    if why := fatal_output(step, (path.read_text("utf-8", "replace") for path in logs)):
        report |= why.as_json()
    put_json(into / "done" / f"{step.number}.json", report)


def _take(path: Path) -> bytes:
    content = path.read_bytes() if path.exists() else b""
    path.unlink(missing_ok=True)
    return content


def _place_kept(folder: Path) -> dict[str, list[Json]]:
    """Gives result files, side logs and artifacts their own names, and lists them by their folder."""
    fields, found = _take(folder / "kept").decode(errors="replace").split("\0"), dict[str, list[Json]]()
    for under, pattern, name, size, copy in zip(*[iter(fields)] * 5, strict=False):
        if not re.fullmatch(r"(logs|artifacts|repeat-\d+\.files) \d+ (kept-\d+)?", f"{under} {size} {copy}"):
            break
        entry: Json = {"pattern": pattern, "name": os.path.normpath(name), "bytes": int(size)}
        if copy:
            entry["kept"] = under + os.path.normpath("/" + name.lstrip("/"))
            (folder / entry["kept"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / entry["kept"]).write_bytes(_take(folder / copy))
        found.setdefault(under, []).append(entry)
    return found


def _report(step: Step, events: list[tuple[str, str, str, str]], folder: Path) -> Json:
    report: Json = {"status": "measured", "phases": [], "repeats": [], "notes": [NO_TELEMETRY]}
    epoch = started = 0.0
    late, failures = set(), []
    for what, name, uptime, code in events:
        if what == "clock":  # whole seconds: busybox's date has no more
            report["started_at"], epoch = int(name) + 0.5, int(name) + 0.5 - float(uptime)
        report["duration_s"] = epoch + float(uptime) - report.get("started_at", epoch)
        started = float(uptime) if what == "start" else started
        late |= {name} if what == "timeout" else set()
        if what != "end" or (name == "cooldown" and code == "0"):
            continue
        wall_s = round(float(uptime) - started, 2)
        phase = {"name": name, "started_at": epoch + started, "wall_s": wall_s, "exit_code": int(code)}
        report["phases"].append(phase)
        if name.startswith("repeat-"):
            report["repeats"].append(phase | {"number": int(name.partition("-")[2])})
        if code != "0":
            failures.append((name, _failure(step, name, int(code), name in late, folder)))
    report["notes"] += [why.reason for name, why in failures if name == "teardown"]
    whys = [why for name, why in failures if name != "teardown"]
    ended_well = events and events[-1][0] == "finished" and not (folder / "stopped").exists()
    _take(folder / "stopped")
    return report | (cancelled().as_json() if not ended_well else whys[0].as_json() if whys else {})


def _failure(step: Step, name: str, code: int, is_late: bool, folder: Path) -> Unmeasured:
    is_turn = name.startswith(("repeat-", "warmup-"))
    out, err = (str(folder / f"{name}{stream if is_turn else ''}.log") for stream in (".stdout", ".stderr"))
    title = "the suite's setup" if name == "suite_setup" else name.replace("-", " ")
    why = exit_reason(title, code, out, err)
    if is_late:
        why = timed_out(title, step.timeout_s if is_turn else None)
    elif is_turn and code == step.skip_exit_code:
        return skipped_itself(why, out, err)
    return Unmeasured(HOOK_FAILURES.get(name, why.code), why.reason[:600])
