"""Real commands that print fixed scores, so that the order which the coin chooses changes no verdict."""

import sys

import pytest

from nightbench.errors import SuiteError
from nightbench.presentation.gates import as_markdown
from nightbench.run.executions import read_outcome
from nightbench.run.gates import read_gate
from nightbench.steps.pairing.cases import whole_s
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow

SIDES = {"head": {"side": "head"}, "variables": {"side": "base"}}
ON_HEAD = '[ "$side" = head ]'
SWAP = f"side=$({ON_HEAD} && echo base || echo head)"


def scoring(base, head, before="", **keys):
    score = f'"$({ON_HEAD} && echo {head} || echo {base})"'
    return {"command": f"{before}\n{SCORE.format(score)}", "metrics": {"score": {"better": "higher"}}, **keys}


def counting(name):
    """Shell that sets `n` to how often it has run on this side."""
    return f'echo >> "$shared/{name}-$side"; n=$(wc -l < "$shared/{name}-$side")'


def verdicts(gate):
    return {(each.case, each.metric): (each.verdict, each.fails) for each in gate.series}


def note(gate, case):
    return next(each.note for each in gate.series if each.case == case and each.note)


def test_each_series_gets_its_verdict_and_stops_as_soon_as_it_has_one(bench):
    late = f'{counting("late")}; [ "$n" -gt 2 ] || {SWAP}'
    gate = bench.gate(
        {
            "slow": scoring(100, 80),
            "fast": scoring(100, 130),
            "level": scoring(100, 98),
            "lenient": scoring(100, 90, metrics={"score": {"better": "higher", "min_change": "15%"}}),
            "held": scoring(100, 50, quarantine=True),
            "over_a_limit": scoring(100, 100, metrics={"score": {"better": "higher", "min": 200}}),
            "aimless": scoring(100, 150, metrics={"score": {}}),
            "absent": scoring(1, 1, requires={"gpus": 64}),
            "late": scoring(100, 80, late),
        },
        **SIDES,
    )
    assert {case: found for (case, _), found in verdicts(gate).items()} == {
        "slow": ("slower", True),
        "late": ("slower", True),
        "fast": ("faster", False),
        "level": ("same", False),
        "lenient": ("same", False),
        "held": ("slower", False),
        "over_a_limit": ("same", False),
        "aimless": ("undecided", False),
    }
    assert (gate.verdict, gate.exit_code, read_gate(bench.last.folder)) == ("slower", 1, gate)
    pairs = {each.case: each.pairs for each in gate.series}
    assert pairs["slow"] == pairs["level"] == pairs["aimless"] == 12 < pairs["late"]
    assert "set its better" in note(gate, "aimless")
    assert "Skipped on both sides: 1 case, such as absent: needs 64 GPUs" in " ".join(gate.remarks)
    ran = sorted(read_outcome(bench.last.folder).executions, key=lambda each: each.started_at)
    assert [{each.side for each in firsts} for firsts in (ran[:18:2], ran[18::2])] == [
        {"base"},
        {"base", "head"},
    ]
    assert [each.pair for each in ran[:36]] == [1] * 18 + [2] * 18


def test_only_a_break_or_a_wrong_answer_on_head_alone_fails(bench):
    accuracy = {"score": {"min": 70, "gate": True}}
    gate = bench.gate(
        {
            "crash": scoring(1, 1, f"! {ON_HEAD} || {{ echo boom >&2; exit 3; }}"),
            "wrong": scoring(90, 10, metrics=accuracy),
            "mended": scoring(1, 1, ON_HEAD),
            "always": scoring(1, 1, "exit 1"),
            "flaky": scoring(1, 1, f'{counting("flaky")}; [ "$n" != 2 ]'),
            "rare": scoring(1, 1, f'{counting("rare")}; [ "$n$side" != 2head ]'),
            "often": scoring(
                1, 1, f'{counting("often")}; [ "$n$side" != 2base ]; ! {ON_HEAD} || [ $((n % 2)) = 0 ]'
            ),
            "opts_out": scoring(1, 1, f"! {ON_HEAD} || exit 77", skip_exit_code=77),
        },
        **SIDES,
    )
    assert verdicts(gate) == {
        ("crash", None): ("broken", True),
        ("wrong", None): ("broken", True),
        ("mended", None): ("broken", False),
        ("always", None): ("broken", False),
        ("flaky", "score"): ("same", False),
        ("often", None): ("broken", True),
        ("often", "score"): ("same", False),
        ("rare", None): ("undecided", False),
        ("rare", "score"): ("same", False),
        ("opts_out", None): ("undecided", False),
    }
    assert (gate.verdict, gate.exit_code) == ("broken", 1)
    assert note(gate, "crash") == "broken on head alone: repeat 1 ended with exit code 3; it said: boom"
    assert note(gate, "wrong") == "failed on head alone: score is 10, below the minimum of 70"
    assert note(gate, "mended").startswith("broken on base, so not compared")
    assert note(gate, "flaky").startswith("it broke or failed 1 time on base and 1 on head")
    assert note(gate, "rare").startswith(
        "broken in 1 of 24 pairs on head, and in 0 on base, which may be chance"
    )
    assert note(gate, "often").startswith("broken in 24 of 48 pairs on head, and in 1 on base: ")


def test_labels_and_units_are_matched_and_what_one_side_lacks_is_listed(bench):
    rows = f"{ON_HEAD} && echo time,2000,us,a time,1,ms,new || echo time,2,ms,a time,1,ms,old"
    command = f'{{ echo metric,value,unit,kind; {rows}; }} | tr " " "\\n" > "$NIGHTBENCH_RESULTS"'
    gate = bench.gate({"bench": {"command": command, "metrics": {"time": {"better": "lower"}}}}, **SIDES)
    assert {each.labels["kind"]: (each.verdict, each.note) for each in gate.series} == {
        "a": ("same", None),
        "new": ("undecided", "only head gives it"),
        "old": ("undecided", "only base gives it"),
    }
    assert (gate.verdict, gate.exit_code) == ("undecided", 0)


def test_a_test_that_fails_on_head_alone_fails_the_gate(bench):
    (bench.folder / "test_it.py").write_text(
        "import os\ndef test_right():\n    assert os.environ['side'] == 'base'\ndef test_never():\n    assert 0\n"
    )
    tests = {"pytest": {"path": "test_it.py", "python": sys.executable}, "files": ["test_it.py"]}
    gate = bench.gate({"t": tests}, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, **SIDES)
    assert verdicts(gate) == {
        ("t::test_it.py::test_right", None): ("broken", True),
        ("t::test_it.py::test_never", None): ("broken", False),
    }
    assert all(whole_s(each) > each.duration_s for each in read_outcome(bench.last.folder).executions)


def test_the_build_the_setup_and_the_server_each_get_their_sides_variable(bench, repository):
    repository.commit("First")
    seen = '"$side $(cat "$NIGHTBENCH_SOURCE/built" "$shared/installed" "$shared/served" | xargs)"'
    server = {"command": 'echo "$side" > "$shared/served"; touch up; sleep 600', "ready": "test -e up"}
    gate = bench.gate(
        {"bench": scoring(1, 1, f'echo {seen} >> "$shared/seen"', service=server)},
        source={"git": "the code", "build": 'echo "$side" | tee built >> "$shared/builds"'},
        setup='echo "$side" > "$shared/installed"',
        **SIDES,
    )
    assert (gate.verdict, sorted(bench.lines("builds"))) == ("same", ["base", "head"])
    assert set(bench.lines("seen")) == {"base base base base", "head head head head"}


def test_a_setup_that_fails_for_one_value_breaks_only_that_side(bench):
    gate = bench.gate({"bench": scoring(1, 1)}, setup='[ "$side" = base ]', **SIDES)
    assert (gate.exit_code, note(gate, "bench")[:39]) == (1, "broken on head alone: the suite's setup")


@pytest.mark.parametrize("asked", [False, True])
def test_secrets_are_given_only_when_asked_for_and_tokens_never(bench, monkeypatch, asked):
    planted = {"HF": "a-secret", "NIGHTBENCH_FORGE_TOKEN": "forge-token", "COPY": "x forge-token"}
    planted |= {"GITHUB_TOKEN": "b", "REMOTE": "https://ci:job@git.invalid/x", "MAX_TOKENS": "7"}
    for name, value in planted.items():
        monkeypatch.setenv(name, value)
    benchmarks = {"bench": scoring(1, 1, 'env > "$shared/env"', secrets={"MODEL": {"env": "HF"}})}
    gate = bench.gate(benchmarks, terms={"secrets": asked}, **SIDES)
    names = {line.partition("=")[0] for line in bench.lines("env")}
    assert names & {*planted, "MODEL"} == ({"MAX_TOKENS", "MODEL"} if asked else {"MAX_TOKENS"})
    assert ("did not get the suite's secrets (MODEL)" in as_markdown(gate)) != asked


def test_an_undecided_series_says_what_it_reached(bench, monkeypatch):
    monkeypatch.setattr("nightbench.steps.pairing.verdicts.MOST_PAIRS", 20)
    seesaw = f"{counting('n')}; [ $((n % 2)) = 0 ] || {SWAP}"
    gate = bench.gate({"bench": scoring(100, 50, seesaw)}, **SIDES)
    [series] = gate.series
    assert (gate.verdict, gate.exit_code, series.verdict) == ("undecided", 0, "undecided")
    assert (series.size_low, series.size_high) == pytest.approx((-0.5, 1), abs=1e-4)


def test_the_budget_ends_a_gate_that_would_never_end(bench):
    gate = bench.gate({"bench": {"command": "sleep 600"}}, terms={"budget_s": 3}, **SIDES)
    assert (gate.verdict, gate.exit_code, "its time ran out" in gate.remarks[0]) == ("undecided", 2, True)
    assert len(read_outcome(bench.last.folder).executions) <= 2


def test_nothing_can_be_compared_on_a_host_that_cannot_be_used(bench):
    bench.target |= {"init": "false"}
    gate = bench.gate({"bench": scoring(1, 1)}, terms={"strict": True}, **SIDES)
    assert (gate.verdict, gate.exit_code) == ("broken", 2)
    assert "on both sides, so not compared: the target's init failed" in note(gate, "bench")


@pytest.mark.parametrize(
    ("keys", "target", "message"),
    [
        ({"matrix": {"n": ["$side"]}}, {}, r"bench\[n=base\] is on one side only"),
        ({}, {"workdir": "$side"}, "need another target or other resources"),
        ({}, {"backend": "slurm", "partition": "$side"}, "need another target or other resources"),
    ],
)
def test_sides_that_cannot_run_in_one_place_are_refused(bench, keys, target, message):
    bench.target |= target
    with pytest.raises(SuiteError, match=message):
        bench.gate({"bench": scoring(1, 1, **keys)}, **SIDES)


def test_a_target_goes_at_its_own_pace_and_one_with_the_wrong_hardware_is_named(bench):
    late = f'{counting("late")}; [ "$n" -gt 2 ] || {SWAP}; [ "$n" -lt 20 ] || touch "$shared/go"'
    gate = bench.gate(
        {
            "quick": scoring(100, 80, late, targets=["rig"]),
            "waiting": scoring(1, 1, 'until [ -e "$shared/go" ]; do sleep 0.05; done', targets=["slow"]),
            "misplaced": scoring(1, 1, targets=["odd"]),
        },
        targets={"rig": bench.target, "slow": bench.target, "odd": bench.target | {"expect": {"gpus": 64}}},
        **SIDES,
    )
    assert [each.verdict for each in gate.series] == ["slower", "broken", "same"]
    assert note(gate, "misplaced").startswith("failed on both sides, so not compared: ")


def test_a_check_whose_label_head_renames_is_broken_and_quarantine_holds_when_strict(bench):
    command = 'printf "task,score\\n%s,1\\n" "$side" > "$NIGHTBENCH_RESULTS"'
    limited = {"score": {"gate": True, "limits": [{"where": {"task": "base"}, "min": 0.5}]}}
    assert bench.gate({"b": {"command": command, "metrics": limited}}, **SIDES).exit_code == 1
    held = {"held": scoring(100, 50, quarantine=True), "level": scoring(1, 1)}
    assert bench.gate(held, terms={"strict": True}, **SIDES).exit_code == 0
