import json
import textwrap
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from nightbench import SuiteError, locations
from nightbench.suite.cases import Selection, select
from nightbench.suite.identity import case_id, slug
from nightbench.suite.loader import load_suite, restore_suite, suite_files
from nightbench.suite.schema import json_schema

HEAD = "name: s\ntargets:\n  here: {backend: local}\n"
GOLDEN = Path(__file__).parent.parent / "golden"


def suite_of(benchmark, head=HEAD, **variables):
    body = textwrap.indent(textwrap.dedent(benchmark).strip("\n"), "    ")
    return restore_suite(f"{head}benchmarks:\n  b:\n    command: run\n{body}\n", "suite.yaml", {}, variables)


def error_of(*arguments, **options):
    with pytest.raises(SuiteError) as caught:
        suite_of(*arguments, **options)
    return str(caught.value)


def axis(text):
    return [case.params["x"] for case in suite_of(f"matrix: {{x: {text}}}").cases]


def test_case_ids_are_the_golden_ones():
    suite = load_suite(GOLDEN / "suite.yaml")
    assert [f"{case.target} {case.id}" for case in suite.cases] == (
        GOLDEN / "case-ids.txt"
    ).read_text().splitlines()


def test_values_are_the_text_as_typed():
    typed = ["12.10", "no", "10:00:00", "0x1F", "007", "1e3", "null", "~", "2026-03-02", "True"]
    assert axis(f"[{', '.join(typed)}]") == typed


@pytest.mark.parametrize(
    ("range_", "values"),
    [
        ("{base: 2048, factor: 2, max: 8192}", "2048 4096 8192"),
        ("{base: 1, factor: 2, max: 7}", "1 2 4"),
        ("{base: 0.1, step: 0.1, max: 0.3}", "0.1 0.2 0.3"),
        ("{base: 1, step: 0.5, max: 2}", "1 1.5 2"),
        ("{base: 0.10, step: 0.05, max: 0.2}", "0.10 0.15 0.20"),
        ("{base: 500Mi, factor: 2, max: 2Gi}", "500Mi 1000Mi 2000Mi"),
        ("{base: 1Gi, step: 512Mi, max: 2Gi}", "1Gi 1.5Gi 2Gi"),
        ("{base: 250m, factor: 2, max: 1}", "250m 500m 1000m"),
        ("{base: 10, factor: 10, max: 1k}", "10 100 1000"),
        ("{base: -1, step: 1, max: 1}", "-1 0 1"),
    ],
)
def test_ranges_use_decimal_arithmetic_and_the_unit_of_base(range_, values):
    assert axis(range_) == values.split()


def test_one_at_a_time_varies_each_axis_from_the_first_values():
    suite = suite_of("matrix: {a: [1, 2], b: [x, y, z]}\nsweep: one-at-a-time")
    assert [case.id for case in suite.cases] == ["b[a=1,b=x]", "b[a=2,b=x]", "b[a=1,b=y]", "b[a=1,b=z]"]


def test_exclude_can_compare_two_parameters_across_units():
    suite = suite_of('matrix: {low: [500Mi, 2Gi], high: [1Gi]}\nexclude: ["low > high"]')
    assert [case.params["low"] for case in suite.cases] == ["500Mi"]


def test_a_reference_takes_a_value_outside_shell_fields_only():
    head = HEAD + "variables: {limit: 5m}\n"
    suite = suite_of(
        "matrix: {n: [1, 4]}\nrequires: {gpus: $n}\ntimeout: $limit\nsetup: $n\nenv: {build: $n}",
        head,
        limit="90s",
    )
    assert [
        (c.spec.requires.gpus, c.spec.timeout, c.spec.setup, c.spec.env["build"]) for c in suite.cases
    ] == [
        (1, 90, "$n", "1"),
        (4, 90, "$n", "4"),
    ]


def test_anchors_and_merge_keys_share_settings():
    head = HEAD + "x-usual: &usual {repeats: 7, warmup: 2}\n"
    spec = suite_of("<<: *usual\nwarmup: 1", head).cases[0].spec
    assert (spec.repeats, spec.warmup) == (7, 1)


@pytest.mark.parametrize(
    ("benchmark", "message"),
    [
        ("repeat: 3", 'suite.yaml:7: benchmarks.b: unknown key "repeat"; did you mean "repeats"?'),
        (
            "metrics:\n  m:\n    beter: higher",
            'suite.yaml:9: benchmarks.b.metrics.m: unknown key "beter"; did you mean "better"?',
        ),
        ("metrics: {m: {better: high}}", 'metrics.m.better: unknown value "high"; did you mean "higher"?'),
        ("repeats: many", 'suite.yaml:7: benchmarks.b.repeats: found "many", but expected a whole number'),
        ("repeats: 0", "repeats: must be greater than or equal to 1"),
        ("timeout: 10 minutes", '"10 minutes" is not a duration'),
        ("timeout: 0", "timeout: must be greater than 0"),
        ("targets: [hre]", 'unknown target "hre"; did you mean "here"?'),
        ("matrix: {PATH: [a]}", '"PATH" is reserved'),
        ("env: {NIGHTBENCH_CASE: a}", '"NIGHTBENCH_CASE" is reserved'),
        ("matrix: {a-b: [1]}", '"a-b" cannot name an environment variable'),
        ("matrix: {x: []}", "matrix.x: is empty"),
        ("matrix: {x: [1, 1]}", '"1" is listed twice'),
        ("matrix: {x: [[1]]}", "found a list, but expected a single value"),
        ("matrix: {x: {base: 1, factor: 1, max: 9}}", "never grows"),
        ("matrix: {x: {base: 1, max: 9}}", "either step or factor"),
        ("matrix: {x: {base: 1, stp: 1, max: 9}}", 'unknown key "stp"; did you mean "step"?'),
        ("matrix: {x: {base: 1s, step: 1Gi, max: 9s}}", 'cannot convert "1Gi" to s'),
        ("matrix: {x: [1]}\nexclude: [{y: 1}]", 'suite.yaml:8: benchmarks.b: exclude names "y"'),
        ("matrix: {x: [1, 2]}\nexclude: [{x: 3}]", 'exclude has x: "3", which x never is'),
        ("matrix: {x: [1]}\nexclude: [{x: 1}]", "leaves no case"),
        ("timeout: $limit", '"$limit" is not a matrix key or variable'),
        ("matrix: {n: [1, x]}\nrepeats: $n", 'suite.yaml:8: benchmarks.b.repeats: found "x"'),
        ("fail_on: [{regex: '('}]", "not a regular expression"),
        ("metrics: {m: {min: 2, max: 1}}", "min (2) is above max (1)"),
        ("metrics: {m: {min: .nan}}", "metrics.m.min"),
        ("metrics: {m: {gate: true}}", "a gate needs min, max or limits"),
        (
            "matrix: {n: [8]}\nmetrics: {m: {limits: [{where: {n: 16}, min: 1}]}}",
            'matches nothing: n is never "16"',
        ),
        ("results: {format: nccl}", 'did you mean "nccl-tests"?'),
        ("needs: [b]", "b needs b; break the circle"),
        ("was: b", '"b" is still in use'),
        ("defaults: {threads: 1}", '"threads" is not in matrix'),
        ("telemetry: {from: here}", '"here" is not an ssh target'),
        ("secrets: {A: {env: A, file: a}}", "exactly one of variable, env and file"),
        ("matrix: {n: [1, 2]}\ngpus: $n\nservice: {command: a, ready: b}", "add that parameter to per"),
        ("command: again", 'suite.yaml:7: "command" is already set on line 6'),
        ("setup: echo a: b", "suite.yaml:7: not valid YAML"),
        ('setup: "a\\0b"', "NUL"),
    ],
)
def test_a_wrong_benchmark_gets_its_line_key_and_a_remedy(benchmark, message):
    assert message in error_of(benchmark)


@pytest.mark.parametrize(
    ("head", "message"),
    [
        (HEAD + "shedule: '@daily'\n", 'suite.yaml:4: unknown key "shedule"; did you mean "schedule"?'),
        (HEAD + "schedule: nightly\n", "suite.yaml:4: schedule: not a cron schedule"),
        (HEAD + "schedule: 0 2 30 2 *\n", "not a cron schedule that ever fires"),
        (HEAD + "timezone: Europe/Berln\n", 'did you mean "Europe/Berlin"?'),
        ("```yaml\n" + HEAD, "suite.yaml:1: not valid YAML: this is a Markdown fence"),
        (
            HEAD.replace("name: s", "name:\xa0s"),
            "suite.yaml:1: not valid YAML: this line holds a no-break space",
        ),
        (HEAD + "version: 3\n", "upgrade nightbench"),
        ("targets: {a: {backend: local}}\n", '"name" is missing'),
        ("name: a b\ntargets: {a: {backend: local}}\n", '"a b" is not a name'),
        ("name: s\ntargets: {a: {backend: shh}}\n", 'unknown backend "shh"; did you mean "ssh"?'),
        ("name: s\ntargets: {a: {backend: ssh}}\n", "needs connection"),
        ("name: s\ntargets: {a: {backend: ssh, connection: c, hosts: [h]}}\n", "both set"),
        ("name: s\ntargets: {a: {backend: ssh, hosts: [-oProxyCommand=x]}}\n", "is not a host"),
        ("name: s\ntargets: {a: {backend: local, host: h}}\n", 'suite.yaml:2: targets.a: unknown key "host"'),
        ("name: s\ntargets: {a: {backend: local, workdir: $SCRATCH}}\n", "write ${SCRATCH}"),
        ("name: s\ntargets: {load: {backend: local}}\n", "named like a task"),
    ],
)
def test_wrong_settings_get_their_line_key_and_a_remedy(head, message):
    assert message in error_of("", head)


def test_a_name_in_both_matrix_and_variables_is_refused():
    assert "in both matrix and variables" in error_of("matrix: {n: [1]}", HEAD + "variables: {n: 1}\n")


def test_huge_suites_are_refused_without_being_expanded(tmp_path):
    axes = ", ".join(f"a{n}: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]" for n in range(12))
    assert "1,000,000,000,000 cases" in error_of(f"matrix: {{{axes}}}")
    assert "more than 10,000 values" in error_of("matrix: {x: {base: 1, step: 1, max: 1e30}}")
    bomb = "x-0: &a0 [x, x]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 80))
    assert "use fewer YAML aliases" in error_of("", HEAD + bomb)
    assert "levels deep" in error_of("tags: " + "[" * 500 + "]" * 500)
    (tmp_path / "big.yaml").write_text("#" * 1_000_001)
    with pytest.raises(SuiteError, match="over 1 MB"):
        load_suite(tmp_path / "big.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = HEAD + "benchmarks:\n  b:\n    command: |\n      echo größe\n      true\n"
    (tmp_path / "s.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_suite(tmp_path / "s.yaml").cases[0].spec.command == "echo größe\ntrue\n"


def test_a_missing_file_is_named_with_the_one_that_was_meant(tmp_path):
    (tmp_path / "gemm.py").touch()
    (tmp_path / "s.yaml").write_text(HEAD + "benchmarks:\n  b: {command: x, files: [gem.py]}\n")
    with pytest.raises(SuiteError, match=r's\.yaml:5: benchmarks.b.files\[0\]: .*did you mean "gemm.py"'):
        load_suite(tmp_path / "s.yaml")


def test_a_selection_narrows_the_cases_and_brings_what_they_need():
    suite = restore_suite(
        HEAD + "benchmarks:\n  check: {command: x, matrix: {n: [1, 2]}}\n"
        "  speed: {command: x, matrix: {n: [1, 2]}, needs: check, tags: fast}\n  other: {command: x}\n",
        "s", {}, {},
    )  # fmt: skip
    chosen = select(suite, Selection(tags=("fast",), cases="*[n=2]", repeats=9))
    assert [(case.id, case.spec.repeats) for case in chosen.cases] == [("check[n=2]", 9), ("speed[n=2]", 9)]
    with pytest.raises(SuiteError, match='no benchmark "sped"; did you mean "speed"'):
        select(suite, Selection(benchmarks=("sped",)))
    with pytest.raises(SuiteError, match="matches no case"):
        select(suite, Selection(cases="nothing*"))


texts = st.text(st.sampled_from("a%,=[]\n\x85/. é"), max_size=4)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.dictionaries(st.sampled_from("ab"), texts)] * 2)
def test_different_parameters_give_different_ids_and_folders(one, other):
    first, second = case_id("b", one), case_id("b", other)
    assert (first == second) == (one == other) == (slug(first) == slug(second))
    assert slug(first).replace("-", "").isalnum()


def test_the_published_schema_is_current_and_accepts_every_shipped_suite():
    schema = json.loads((locations.shipped() / "docs/suite.schema.json").read_text())
    assert schema == json_schema(), "run: nightbench schema > docs/suite.schema.json"
    for path in [GOLDEN / "suite.yaml", *suite_files(locations.shipped() / "include/suites")]:
        assert load_suite(path).cases
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError, match="repeat"):
        jsonschema.validate(yaml.safe_load(HEAD + "benchmarks: {b: {command: x, repeat: 1}}"), schema)
