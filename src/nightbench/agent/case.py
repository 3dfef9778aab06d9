"""One execution: its hooks, warm-ups and repeats."""

import os
import time
from typing import Callable, Dict, Iterator, List, Optional, Sequence

from . import idle, keeping, progress, requirements, source
from .capacity.search import Search
from .configuration.recorder import Recorder
from .containers.container import Container
from .context import RunnerContext
from .hardware import given_gpus, order_notes, visibility
from .plan import Json, Plan, Step
from .profiling.profiler import Profiler
from .reasons import COMMAND_FAILURES, HOOK_FAILURES, Reason
from .service import Service
from .shell import HOOK_LIMIT_S, Command, Ran, Watch, exported, lost_exports, skipped_itself
from .state import MEASURED_FILE, Unmeasured, disk_full, write_json
from .tails import FatalPatterns, WindowMarks

_HURRIED_TEARDOWN_S = 30.0


class CaseRunner:
    def __init__(
        self,
        context: RunnerContext,
        plan: Plan,
        step: Step,
        service: Optional[Service],
        report: Callable[[str], None],
        recorder: Recorder,
    ) -> None:
        self._context, self._plan, self._step = context, plan, step
        self._service, self._report, self._recorder = service, report, recorder
        self._shell, self._began = context.shell, time.monotonic()
        self._scope = context.scope + "case/"
        self._folder = context.folder.path("cases", step.number)
        self._cwd = context.folder.path("work", step.number)
        self._own = {**step.env, **context.secret_values(step.secrets), "NIGHTBENCH_CASE": step.case}
        self._suite_env, self._env = context.env, context.env.plus(self._own)
        self._container: Optional[Container] = None
        self._seen_gpus = context.hardware["gpus"]
        self._watches: List[Watch] = [self._shell.interruption]
        self._fatal = FatalPatterns(self._shell.logs, step.fail_on, self._cwd, step.logs)
        self._keeper = keeping.Keeper(self._folder, context.secrets.values())
        self._began_work = False
        self._outcome: Json = {"status": "measured", "phases": [], "repeats": [], "notes": []}

    def run(self) -> Json:
        self._mark("case")
        try:
            shared = self._choose_gpus()
            try:
                self._measure(self._prepare(shared))
                self._record_configuration()
                self._save_measured()
            finally:
                self._clean_up()
        except Unmeasured as why:
            self._outcome.update(why.as_json())
        keeping.unlink(progress.marks_file(self._context.folder, self._step.number))
        return self._outcome

    def _mark(self, what: str) -> None:
        progress.mark(self._context.folder, self._step.number, what)

    def _gpus(self) -> List[Json]:
        return given_gpus(self._seen_gpus, self._env.values)

    def _note_gpus(self) -> None:
        known = self._context.hardware["gpus"] is not None
        self._outcome["gpus"] = (
            [{key: gpu[key] for key in ("uuid", "model")} for gpu in self._gpus()] if known else None
        )

    def _choose_gpus(self) -> Dict[str, str]:
        step, hardware = self._step, self._context.hardware
        self._note_gpus()
        if self._plan.expect:
            requirements.expect(
                self._plan.expect, hardware, given_gpus(hardware["gpus"], self._context.env.values)
            )
        wanted = requirements.of_step(step)
        fitting = requirements.require(wanted, hardware, self._gpus())
        shown = {} if step.gpus is None else visibility(fitting[: step.gpus])
        self._env = self._env.plus(shown)
        self._outcome["notes"] += requirements.unchecked(wanted, hardware, fitting[: step.gpus])
        self._outcome["notes"] += order_notes(hardware["gpus"], self._env.values)
        self._note_gpus()
        return shown

    def _prepare(self, shared: Dict[str, str]) -> Dict[str, str]:
        """Returns the variables that its service gets."""
        step = self._step
        keeping.fresh_folder(self._cwd, self._context.bundled(step.files))
        image = self._enter(step.container) if step.container else None
        self._began_work = True
        if step.revision:
            built = {"NIGHTBENCH_SOURCE": source.built(self._context, self._plan, step, self._build, image)}
            shared, self._env = {**shared, **built}, self._env.plus(built)
        self._outcome["notes"] += idle.wait(
            self._shell, step.wait_for_idle_s, self._gpus(), self._service, self._report
        )
        if self._service:
            self._outcome["service_start_s"] = self._service.ensure(shared, self._record)
            self._watches.append(self._service.watch)
        self._watches.append(self._fatal.check)
        if step.setup:
            exports = self._cwd + ".exports"
            try:
                self._hook("setup", step.setup, self._watches, exports=exports)
                self._outcome["notes"] += lost_exports("setup", exports)
            finally:
                self._env = exported(exports, self._env)
            self._note_gpus()
        return shared

    def _enter(self, spec: Json) -> Optional[str]:
        """From here on its commands run in a container. Returns the image's digest."""
        log = os.path.join(self._folder, "container.log")
        container = self._container = Container(self._context, self._plan, self._step, spec, self._scope, log)
        container.open(self._env, self._cwd, [self._folder], self._record)
        if self._step.needs_bash() and not container.shell.bash:
            raise Unmeasured(
                Reason.CONTAINER_FAILED, "pytest and the built-in profilers need bash; add it to the image"
            )
        self._shell, self._seen_gpus, self._suite_env = container.shell, container.gpus, container.env
        self._env = container.env.plus({**self._own, **container.gpu_variables})
        self._mark("case")  # anew, since the next case will not have to pull
        return container.image.digest

    def _build(self, script: str, tree: str) -> None:
        log, scope = os.path.join(self._folder, "build.log"), self._scope + "build/"
        env = self._suite_env.plus({"NIGHTBENCH_SOURCE": tree})
        ran = self._shell.run(
            Command("build", script, scope, tree, env, log, log, login=True), 6 * HOOK_LIMIT_S, self._watches
        )
        self._shell.processes.end(scope)
        self._record("build", ran)
        self._mark("case")  # anew, since the next case will not have to build

    def _hook(self, name: str, script: str, watches: Sequence[Watch], exports: str = "") -> None:
        log = os.path.join(self._folder, name + ".log")
        command = Command(name, script, self._scope, self._cwd, self._env, log, log, login=bool(exports))
        ran = self._run(command, max(HOOK_LIMIT_S, self._step.timeout_s), watches, exports)
        self._shell.processes.keep(self._scope)
        self._record(name, ran)

    def _run(
        self,
        command: Command,
        limit_s: float,
        watches: Sequence[Watch],
        exports: str = "",
        window: Optional[WindowMarks] = None,
    ) -> Ran:
        """In the case's folder, with all of its output searched."""
        if not os.path.isdir(self._cwd):
            keeping.fresh_folder(self._cwd, self._context.bundled(self._step.files))
            note = "the case's folder was deleted, and made anew for {}".format(command.name)
            self._outcome["notes"].append(note)
        searched = [self._fatal, self._service, window] if self._fatal.check in watches else []
        if searched:
            self._fatal.follow(command.out, command.err)
        ran = self._shell.run(command, limit_s, [*watches, window.check] if window else watches, exports)
        try:
            if ran.exit_code is not None and (ran.why is None or ran.why.code in COMMAND_FAILURES):
                for each in filter(None, searched):
                    each.catch_up()
        except Unmeasured as why:
            return ran._replace(why=why)
        return ran

    def _record(self, name: str, ran: Ran) -> None:
        self._outcome["phases"].append(dict(ran.as_json(), name=name))
        if ran.why and ran.why.code in COMMAND_FAILURES and name in HOOK_FAILURES:
            raise ran.why.under(HOOK_FAILURES[name])
        if ran.why:
            raise ran.why

    def _measure(self, shared: Dict[str, str]) -> None:
        if self._step.search:
            search = Search(
                self._step, self._folder, self._cwd, self._outcome, self._context.secrets.values()
            )
            search.run(
                self._turns, lambda: self._service.recover(shared, self._record) if self._service else None
            )
        else:
            list(self._turns(0, {}))

    def _turns(self, visit: int, variables: Dict[str, str]) -> Iterator[Json]:
        """Gives the record of each repeat. Those of a search are numbered on, from visit to visit."""
        step, self._env = self._step, self._env.plus(variables)
        counts = (("warmup", step.warmup), ("repeat", step.repeats))
        turns = [(kind, visit * count + n) for kind, count in counts for n in range(1, count + 1)]
        for position, (kind, number) in enumerate(turns):
            if position or visit:
                self._shell.wait(step.cooldown_s, self._watches)
            self._mark("turn")
            self._env = self._env.plus({"NIGHTBENCH_REPEAT": str(number if kind == "repeat" else 0)})
            keeping.remove_stale(self._cwd, step.result_files)
            if step.before_each:
                self._hook("before_each", step.before_each, self._watches)
            gave_results = self._turn(kind, number)
            if kind == "repeat":
                yield self._outcome["repeats"][-1]
            if not gave_results:
                return

    def _turn(self, kind: str, number: int) -> bool:
        """One warm-up or repeat. False when it gave no results, so that more would be a waste."""
        step, name = self._step, "{}-{}".format(kind, number)
        stem, scope = os.path.join(self._folder, name), self._scope + "repeat/"
        out, err, results, marks = (
            stem + end for end in (".stdout.log", ".stderr.log", ".results" + step.results_suffix, ".window")
        )
        env = self._env.plus({"NIGHTBENCH_RESULTS": results, "NIGHTBENCH_WINDOW": marks})
        env = env.plus({"NIGHTBENCH_PLUGINS": self._context.bundled("plugins")})
        window = WindowMarks(self._shell.logs, marks, step.window, (out, err))
        command = Command(name.replace("-", " "), step.command, scope, self._cwd, env, out, err)
        if step.profile and kind == "repeat":
            ran = self._profiled(command, stem)
        else:
            ran = self._run(command, step.timeout_s, self._watches, window=window)
        if (ran.why is None or ran.why.code in COMMAND_FAILURES) and self._context.folder.is_full():
            # Many programs ignore a failed write, and the first half of a number is a number too.
            ran = ran._replace(why=disk_full("the output of {} may be cut short".format(command.name)))
        self._shell.processes.end(scope)
        if (
            ran.why
            and ran.why.code in (Reason.EXIT_CODE, Reason.SIGNAL)
            and ran.exit_code == step.skip_exit_code
        ):
            ran = ran._replace(why=skipped_itself(ran.why, out, err))
        record = dict(ran.as_json(), name=name, cut=self._tidy((out, err, results)))
        self._outcome["phases"].append(record)
        if kind == "repeat":
            windows = window.windows(ran.started_at, ran.started_at + ran.wall_s)
            found = keeping.found_by(self._cwd, step.result_files)
            too_many = _too_many_files(len(found))
            files = [] if too_many else self._keeper.keep(self._cwd, found, name + ".files")
            ran = ran._replace(why=ran.why or too_many)
            self._outcome["repeats"].append(dict(record, number=number, windows=windows, files=files))
        if ran.why:
            raise ran.why
        return kind == "warmup" or not step.needs_results or os.path.exists(results)

    def _profiled(self, command: Command, stem: str) -> Ran:
        profiler = Profiler(self._step, self._cwd + ".profiler", self._cwd)
        command = command._replace(
            name="the profiled command", script=profiler.begin(), env=command.env.plus(profiler.variables())
        )
        ran = self._run(command, self._step.timeout_s, [*self._watches, profiler.watch])
        self._shell.processes.end(command.scope)
        self._outcome["notes"] += profiler.notes(stem)
        return profiler.end(ran, stem)

    def _tidy(self, paths: Sequence[str]) -> List[str]:
        cut = self._shell.logs.tidy(paths)
        note = "{} passed the limit of {} MB, so its middle was left out"
        self._outcome["notes"] += [note.format(name, keeping.MAX_FILE_BYTES // 10**6) for name in cut]
        return cut

    def _record_configuration(self) -> None:
        """After the repeats, so that it warms no cache for them, and before a teardown undoes the setup."""
        try:
            if not self._step.profile:
                self._outcome["configuration"] = self._recorder.record(
                    self._step, self._env, self._cwd, self._container
                )
        except OSError as error:
            self._outcome["notes"].append("packages and settings were not recorded: {}".format(error))

    def _describe_containers(self) -> List[Container]:
        roles = (("benchmark", self._container), ("service", self._service and self._service.container))
        found = {role: each for role, each in roles if each and each.described}
        if found:
            self._outcome["containers"] = {role: each.described for role, each in found.items()}
        return list(found.values())

    def _save_measured(self) -> None:
        """A teardown may take long, and an agent that dies in it should not cost the results."""
        if self._step.teardown:
            self._describe_containers()
            measured = dict(self._outcome, duration_s=time.monotonic() - self._began)
            write_json(os.path.join(self._folder, MEASURED_FILE), measured)

    def _clean_up(self) -> None:
        step = self._step
        try:
            if step.teardown and self._began_work:
                self._hook("teardown", step.teardown, [self._hurry()])
        except Unmeasured as why:
            is_lost = why.code == Reason.CONTAINER_FAILED
            self._outcome["notes"].append("teardown did not finish: " * is_lost + why.reason)
        finally:
            if self._container:
                self._container.close()
            self._context.host.end(self._scope)
        self._outcome["notes"] += dict.fromkeys(n for each in self._describe_containers() for n in each.notes)
        if self._service:
            self._service.copy_log(os.path.join(self._folder, "service.log"))
        for folder in (self._service.cwd, self._cwd) if self._service else (self._cwd,):
            self._keeper.keep(folder, keeping.found_by(folder, step.logs), "logs")
        artifacts = keeping.found_by(self._cwd, step.artifacts)
        self._keeper.keep(self._cwd, artifacts, "artifacts", step.artifacts_max_bytes)
        self._outcome["notes"] += self._keeper.notes
        hooks = {phase["name"] for phase in self._outcome["phases"] if "cut" not in phase}
        self._tidy([os.path.join(self._folder, name + ".log") for name in hooks])
        keeping.remove(self._cwd)

    def _hurry(self) -> Watch:
        """Teardown also runs after a cancel, but then not for long."""
        since: List[float] = []

        def watch() -> bool:
            try:
                self._shell.interruption()
            except Unmeasured:
                since[:] = since or [time.monotonic()]
                if time.monotonic() - since[0] > _HURRIED_TEARDOWN_S:
                    raise Unmeasured(
                        Reason.TIMEOUT, "teardown was cut short, since the run is ending"
                    ) from None
            return False

        return watch


def _too_many_files(count: int) -> Optional[Unmeasured]:
    reason = "results.file matches {:,} files, and the limit is {:,}; join them, with a column that tells them apart"
    too_many = count > keeping.MAX_FILES
    return Unmeasured(Reason.TOO_LARGE, reason.format(count, keeping.MAX_FILES)) if too_many else None
