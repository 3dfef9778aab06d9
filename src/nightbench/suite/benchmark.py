"""One benchmark of a suite, with `$name` values already filled in for a case."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from nightbench.suite.best import ComputingKeys
from nightbench.suite.container import ContainerSetting
from nightbench.suite.hardware import Hardware, IdleWait
from nightbench.suite.matrix import MatrixKeys
from nightbench.suite.metrics import Metric, Results, declaration, declares
from nightbench.suite.pod_keys import PodKeys
from nightbench.suite.profile import Profiling
from nightbench.suite.section import Section, at_key
from nightbench.suite.slurm_keys import SlurmKeys
from nightbench.suite.values import (
    Bytes,
    Many,
    Name,
    PositiveSeconds,
    Regex,
    Seconds,
    Shell,
    Text,
    VariableName,
)

MAX_REPEATS = 10_000


class Pattern(Section):
    text: Text | None = None
    regex: Regex | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.text is None) == (self.regex is None):
            raise ValueError("a pattern is some text, or {regex: ...}")
        return self


def _pattern(given: Any) -> Any:
    return {"text": given} if isinstance(given, str) else given


TextOrRegex = Annotated[Pattern, BeforeValidator(_pattern, json_schema_input_type=Text | Pattern)]


class Window(Section):
    """Lines of output that open and close the part of a repeat whose energy counts."""

    start: TextOrRegex
    end: TextOrRegex | None = None


class Telemetry(Section):
    interval: Annotated[Seconds, Field(ge=0.02)] | None = None
    """Time between samples. Default 0.2s."""
    from_: Name | None = Field(None, alias="from")
    """An ssh target to sample as well, when the GPUs are not where the command runs."""
    expected_clock_mhz: float | None = Field(None, gt=0)
    """A busy GPU more than 10% under this is throttled, where the driver gives no reasons."""


class Secret(Section):
    variable: Text | None = None
    """An Airflow Variable."""
    env: Text | None = None
    """An environment variable where nightbench runs, else on the target."""
    file: Text | None = None
    """A file on the target."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("a secret has exactly one of variable, env and file")
        return self


class Service(Section):
    """A server that is started once for each group of cases."""

    command: Shell
    ready: Shell
    """Exits 0 once the server answers."""
    ready_timeout: PositiveSeconds = 600
    per: Many[VariableName] = ()
    """The parameters that the server depends on. Cases that agree on them share one server."""
    container: ContainerSetting | None = None
    """Adds to the benchmark's, of which the server gets a copy by default. With false it runs on the host."""


class Pytest(Section):
    """A pytest suite on the target. Each test becomes a case."""

    path: Many[Text] = Field(min_length=1)
    markers: Text | None = None
    python: Text = "python3"
    args: Many[Text] = ()


class Benchmark(PodKeys, SlurmKeys, MatrixKeys, ComputingKeys):
    description: Text | None = None
    command: Shell | None = None
    """Runs under `bash -e -o pipefail`, with parameters and variables in its environment."""
    pytest: Pytest | None = None
    files: Many[Text] = ()
    """Files or folders, relative to the suite file, that are copied into each case's folder."""
    container: ContainerSetting | None = None
    """The image that its commands run in. It adds to the target's, and false runs them on the host."""
    targets: Many[Name] = ()
    """Default: all."""
    tags: Many[Text] = ()
    requires: Hardware | None = None
    """The least that a node must have. Otherwise the case is skipped."""
    gpus: int | None = Field(None, ge=0)
    """Gives the case this many GPUs, and counts only those."""
    wait_for_idle: IdleWait | None = None
    """Overrides the target's."""
    env: dict[VariableName, Text] = Field(default_factory=dict)
    secrets: dict[VariableName, Secret] = Field(default_factory=dict)
    setup: Shell | None = None
    """Once for each case, untimed, in a login shell. What it exports carries on to the repeats."""
    before_each: Shell | None = None
    teardown: Shell | None = None
    service: Service | None = None
    warmup: int = Field(0, ge=0, le=MAX_REPEATS)
    repeats: int | None = Field(None, ge=1, le=MAX_REPEATS)
    """Default 3, and 1 for pytest."""
    cooldown: Seconds = 0
    timeout: PositiveSeconds = 3600
    """For one repeat."""
    fail_on: Many[TextOrRegex] = ()
    """Output that ends the case at once."""
    skip_exit_code: int | None = Field(None, ge=1, le=255)
    """The exit code with which the command says that it cannot run here. Its last line is the reason."""
    results: Many[Results] = ()
    metrics: dict[str, Metric] = Field(default_factory=dict)
    """The metrics, or globs of them, that can fail a case."""
    logs: Many[Text] = ()
    """Side logs, scanned live for fail_on and always kept."""
    artifacts: Many[Text] = ()
    """Other files to keep."""
    artifacts_max_size: Bytes = 100_000_000
    """For all of one case's artifacts together."""
    telemetry: Telemetry = Field(default_factory=Telemetry)
    window: Window | None = None
    profile: Profiling | None = None
    """Names the functions or kernels behind a slowdown, from a further execution that is not timed."""
    work: dict[VariableName, Text] = Field(default_factory=dict)
    """Units of work and the metrics that count them, such as {tokens: output_tokens}, for energy per unit."""
    needs: Many[Name] = ()
    """Benchmarks that must pass for this one's numbers to enter a trend."""
    quarantine: bool = False
    """Keep measuring, but never fail the run."""
    was: Many[Name] = ()
    """Earlier names of this benchmark, whose history it takes over."""
    defaults: dict[VariableName, Text] = Field(default_factory=dict)
    """The value that a new matrix key had in the history from before it."""
    history: int = Field(1, ge=1)
    """Raise it to start this benchmark's history afresh."""

    @model_validator(mode="after")
    def _runs_one_thing(self) -> Self:
        if self.command and self.pytest:
            raise at_key("pytest", "command and pytest are both set; keep one")
        if self.pytest and self.results:
            raise at_key("results", "pytest reports its own results; remove results")
        return self

    @model_validator(mode="after")
    def _goes_with_best(self) -> Self:
        if not self.best:
            return self
        if self.pytest:
            raise at_key("best", "best picks by one command's results, and pytest has many tests; keep one")
        if self.profile:
            raise at_key("profile", "best has no fixed load to profile; profile a benchmark that has one")
        if self.best.over in self.defaults:
            raise at_key("defaults", f'the answer of best has no "{self.best.over}" to fill in; remove it')
        for name in (self.best.objective, *self.computed_metrics()):
            declared = declaration(self.metrics, name)
            if declared and any(self.best.over in each.where for each in declared.limits):
                raise at_key(
                    "metrics", f'limits on {name} hold for the answer, which has no "{self.best.over}"'
                )
        return self

    def repeat_count(self) -> int:
        return self.repeats or (1 if self.pytest else 3)

    def reported_metrics(self) -> list[str]:
        """The declared ones that a repeat must give itself."""
        computed = self.computed_metrics()
        return [each for each in self.metrics if not any(declares(each, name) for name in computed)]

    def result_sources(self) -> tuple[Results, ...]:
        return self.results or _default_results()


@cache
def _default_results() -> tuple[Results, ...]:
    return (Results(),)
