"""A plan: one numbered round of executions for one host or cluster."""

from typing import Any, Dict, List, NamedTuple, Optional, Sequence

FORMAT = 1

Json = Dict[str, Any]


class Step(NamedTuple):
    """One execution. `number` is its place in the plan, and names its files on the target."""

    number: int
    case: str
    benchmark: str
    command: str
    host: str = ""
    attempt: int = 1
    purpose: str = "measure"
    revision: Optional[str] = None
    build: Optional[str] = None  # builds `revision`, once on each target
    side: Optional[str] = None
    pair: Optional[int] = (
        None  # one runner takes both sides of a case's pair, which are neighbours in the plan
    )
    suite_env: Optional[Dict[str, str]] = None  # in place of the plan's `env`, where the sides differ in that
    env: Dict[str, str] = {}
    secrets: Dict[str, str] = {}  # environment variable -> source, such as "file:~/.token"
    files: Optional[str] = None  # a folder of the bundle
    requires: Json = {}
    gpus: Optional[int] = None
    wait_for_idle_s: float = 0
    setup: Optional[str] = None
    before_each: Optional[str] = None
    teardown: Optional[str] = None
    service: Optional[Json] = None
    warmup: int = 0
    repeats: int = 1
    cooldown_s: float = 0
    timeout_s: float = 3600
    fail_on: List[str] = []  # regular expressions
    skip_exit_code: Optional[int] = None
    results_suffix: str = ".csv"
    needs_results: bool = False  # a repeat that leaves $NIGHTBENCH_RESULTS empty is the last
    result_files: List[str] = []
    logs: List[str] = []
    artifacts: List[str] = []
    artifacts_max_bytes: int = 0
    window: Dict[str, str] = {}  # "start" and "end" -> regular expression
    interval_s: float = 0.2
    placement: Json = {}  # the back end's own record, such as a JobPlacement, as it is stored
    profile: Optional[Json] = None  # its `tool` and that one's settings; such a step's repeats are not timed
    answer: Optional[str] = None  # the case that picks among this one and its like
    search: Optional[Json] = None  # for `capacity/search.py`; the repeats are done at each value
    container: Optional[Json] = None  # a `ContainerSpec`; `service` may hold one of its own

    @property
    def planned_case(self) -> str:
        """Its attempts and pairs are numbered by this."""
        return self.answer or self.case

    def is_paired_with(self, other: "Step") -> bool:
        return bool(self.pair) and (self.host, self.case, self.pair) == (other.host, other.case, other.pair)

    def containers(self) -> Dict[str, Json]:
        roles = {"benchmark": self.container, "service": (self.service or {}).get("container")}
        return {role: spec for role, spec in roles.items() if spec}

    def needs_bash(self) -> bool:
        """Whether its script is nightbench's own: that for pytest, or for a built-in profiler."""
        return self.results_suffix == ".jsonl" or bool(self.profile and "command" not in self.profile)

    def longest_s(self) -> float:
        """The most that its repeats, their waits and its server's start can take."""
        runs = (self.warmup + self.repeats) * (self.search["most_visits"] if self.search else 1)
        ready_s = self.service["ready_timeout_s"] if self.service else 0
        return float(runs * self.timeout_s + (runs - 1) * self.cooldown_s + ready_s + self.wait_for_idle_s)


class Plan(NamedTuple):
    run_id: str
    suite: str
    target: str
    host: str
    round: int
    steps: List[Step]
    lock: Optional[str] = None
    queue_timeout_s: float = 6 * 3600
    env: Dict[str, str] = {}
    secrets: Dict[str, str] = {}
    setup: Optional[str] = None
    versions: Dict[str, str] = {}
    expect: Json = {}
    observe_s: Optional[float] = None  # with no steps: only sample, at this interval, until cancelled

    def env_of(self, step: Step) -> Dict[str, str]:
        return self.env if step.suite_env is None else step.suite_env

    def secret_sources(self) -> List[str]:
        return [*self.secrets.values(), *(source for step in self.steps for source in step.secrets.values())]

    def as_json(self) -> Json:
        defaults = Step._field_defaults
        steps = [
            {
                name: value
                for name, value in step._asdict().items()
                if name not in defaults or value != defaults[name]
            }
            for step in self.steps
        ]
        return dict(self._asdict(), steps=steps, format=FORMAT)


def together(steps: Sequence[Step]) -> List[List[Step]]:
    """Each pair, and each other step by itself."""
    groups: List[List[Step]] = []
    for step in steps:
        if groups and step.is_paired_with(groups[-1][0]):
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def plan_from_json(document: Json) -> Plan:
    if document["format"] > FORMAT:
        raise ValueError("the plan has format {}; upgrade nightbench".format(document["format"]))
    fields = {name: value for name, value in document.items() if name != "format"}
    fields["steps"] = [Step(**step) for step in document["steps"]]
    return Plan(**fields)
