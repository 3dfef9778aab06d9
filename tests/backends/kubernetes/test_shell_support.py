from collections import namedtuple

import pytest

from nightbench.agent.plan import Plan, Step
from nightbench.agent.state import Unmeasured
from nightbench.backends.kubernetes.shell_support import check_supported
from nightbench.suite.kubernetes import KubernetesTarget

STEP = Step(0, "b", "b", "true")
PLAN = Plan("run", "suite", "k8s", "", 1, [STEP])
TARGET = KubernetesTarget(backend="kubernetes", namespace="lab")


def refusal(step=STEP, plan=PLAN, target=TARGET):
    try:
        check_supported(step, plan, target)
    except Unmeasured as why:
        return why.reason.removesuffix(" needs bash and Python 3.6 or later in the image; add them")
    return None


def with_new_field(record, name, default, value):
    defaults = [*record._field_defaults.values(), default]
    return namedtuple("Later", [*record._fields, name], defaults=defaults)(*record, value)


@pytest.mark.parametrize(
    ("step", "plan", "named"),
    [
        ({"service": {"group": "g"}, "requires": {"cpus": 1}}, {}, "service"),
        ({"requires": {"cpus": 1}, "revision": "abc"}, {}, "requires"),
        ({"revision": "abc"}, {"expect": {"gpus": 1}}, "expect"),
        ({"wait_for_idle_s": 60, "revision": "abc"}, {}, "wait_for_idle"),
        ({"revision": "abc", "build": "make"}, {}, "source"),
        ({"results_suffix": ".jsonl"}, {}, "pytest"),
        ({"secrets": {"A": "file:~/.token"}}, {}, "a secret's file"),
        ({}, {"secrets": {"A": "file:~/.token"}}, "a secret's file"),
        ({"secrets": {"A": "variable:a", "B": "env:B"}, "wait_for_idle_s": 0.0}, {}, None),
        ({"window": {"start": "go"}, "interval_s": 1}, {"versions": {"a": "b"}, "lock": "/tmp/l"}, None),
    ],
)
def test_what_only_the_agent_can_do_is_named_in_the_suite_s_words(step, plan, named):
    assert refusal(STEP._replace(**step), PLAN._replace(**plan)) == named


@pytest.mark.parametrize(("default", "value"), [(None, "0-3"), (True, False), (5, 0)])
def test_a_new_field_is_refused_as_soon_as_a_suite_uses_it(default, value):
    assert refusal(step=with_new_field(STEP, "pin", default, value)) == "pin"
    assert refusal(plan=with_new_field(PLAN, "pin", default, value)) == "pin"
    assert refusal(step=with_new_field(STEP, "pin", default, default)) is None


def test_a_new_key_of_the_target_is_refused_as_soon_as_a_suite_uses_it():
    class Later(KubernetesTarget):
        container: str | None = None

    assert refusal(target=Later(backend="kubernetes", namespace="lab", container="x")) == "container"
    assert refusal(target=Later(backend="kubernetes", namespace="lab")) is None


def test_a_new_kind_of_secret_is_refused():
    assert refusal(STEP._replace(secrets={"A": "vault:a"})) == "vault"
