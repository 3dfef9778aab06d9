"""The top level of a suite file."""

import zoneinfo
from typing import Annotated, Literal, Self

from croniter import croniter
from pydantic import AfterValidator, Field, model_validator

from nightbench.suite.benchmark import Benchmark, Secret, Telemetry
from nightbench.suite.kubernetes import KubernetesTarget
from nightbench.suite.retention import Retention
from nightbench.suite.section import Section, at_key
from nightbench.suite.slurm import SlurmTarget
from nightbench.suite.targets import LocalTarget, SshTarget
from nightbench.suite.values import Many, Name, PositiveSeconds, Shell, Text, VariableName, suggestion
from nightbench.suite.verdicts import Bisect, BisectSetting, Channel, Confirm, Source

LATEST_VERSION = 2
FailOnRegression = Literal["new", "open", "never"]
# A target's name is also its task group's id, beside these tasks.
_TASK_IDS = ("prepare", "aggregate", "load", "judge", "confirm", "report")
CRON_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def _cron(schedule: str) -> str:
    schedule = CRON_PRESETS.get(schedule, schedule)
    try:
        croniter(schedule).get_next()
    except (ValueError, KeyError):
        schedule = ""
    if len(schedule.split()) != 5:
        raise ValueError('not a cron schedule that ever fires; write five fields, such as "0 2 * * *"')
    return schedule


def _timezone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        known = ["UTC", "Europe/Berlin", *sorted(zoneinfo.available_timezones())]
        raise ValueError(f'unknown time zone "{name}"; {suggestion(name, known)}') from None
    return name


def _target_name(name: str) -> str:
    if name in _TASK_IDS or "." in name:
        raise ValueError(f'a target cannot have a dot in its name, or be named like a task; rename "{name}"')
    return name


def _version(version: int) -> int:
    if not 1 <= version <= LATEST_VERSION:
        remedy = "upgrade nightbench" if version > LATEST_VERSION else f"write version: {LATEST_VERSION}"
        raise ValueError(f"this nightbench reads versions 1 to {LATEST_VERSION}, not {version}; {remedy}")
    return version


AnyTarget = Annotated[
    LocalTarget | SshTarget | SlurmTarget | KubernetesTarget, Field(discriminator="backend")
]


class Settings(Section):
    """Everything but the benchmarks."""

    version: Annotated[int, AfterValidator(_version)] = 1
    name: Name
    """Also the DAG's id."""
    description: Text | None = None
    schedule: Annotated[str, AfterValidator(_cron)] | None = None
    """A cron expression. Omit it for manual runs only."""
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    variables: dict[VariableName, Text] = Field(default_factory=dict)
    """Defaults that a manual trigger may override."""
    env: dict[VariableName, Text] = Field(default_factory=dict)
    secrets: dict[VariableName, Secret] = Field(default_factory=dict)
    setup: Shell | None = None
    """Once for each host or allocation, in a login shell."""
    versions: dict[Text, Shell] = Field(default_factory=dict)
    """Commands whose output is recorded with the hardware, such as a library's version."""
    telemetry: Telemetry = Field(default_factory=Telemetry)
    source: Source | None = None
    confirm: Confirm = Field(default_factory=Confirm)
    bisect: BisectSetting = Field(default_factory=lambda: Bisect(automatic=False))
    """With true, a regression in the source's code is bisected without being asked."""
    fail_on_regression: FailOnRegression | None = None
    """new (the default in version 2) fails the run that raises one; open (version 1) each run while it lasts."""
    notify: Many[Channel] = ()
    deadline: PositiveSeconds | None = None
    """Bounds the measuring of the whole run, waits included."""
    retention: Retention = Field(default_factory=Retention)
    was: Many[Name] = ()
    """Earlier names of this suite, whose history it takes over."""
    targets: dict[Annotated[Name, AfterValidator(_target_name)], AnyTarget] = Field(min_length=1)

    @property
    def regression_rule(self) -> FailOnRegression:
        return self.fail_on_regression or ("open" if self.version == 1 else "new")

    @model_validator(mode="after")
    def _has_commits_to_bisect(self) -> Self:
        if self.bisect.automatic and not self.source:
            raise at_key("bisect", "there are no commits to bisect; add source: {git: ...}, or remove bisect")
        return self


class SuiteFile(Settings):
    """A nightbench suite."""

    benchmarks: dict[Name, Benchmark]
