"""The page that compares, and the list of gates."""

import contextlib
import re
from dataclasses import replace

import psycopg2
import pytest

from nightbench.actions.comparing import compare_runs
from nightbench.presentation import comparisons
from tests.pages.nights import MARKUP, Nights
from tests.pages.visitor import link, words

pytestmark = pytest.mark.slow


@pytest.fixture
def suite(newcomer, database):
    return Nights(database, newcomer.runs, "s")


def tone(page):
    return re.search(r'class="card verdict[^"]* edge-(\w+)', page)[1]


@pytest.mark.parametrize(
    "asked",
    [
        {"base": "gpus-5", "candidate": "gpus-0"},
        {"base": "gpus-5", "candidate": "gpus-0", "cases": "gemm*", "confidence": 0.5},
        {"base": "rig", "candidate": "hpc", "by": "target", "run": "gpus-0"},
        {"base": "bf16", "candidate": "fp32", "by": "dtype", "suite": "gpus"},
        {"base": "gpu00", "candidate": "gpu07", "by": "host", "suite": "fleet"},
    ],
)
def test_the_page_says_what_the_command_says(visitor, asked):
    compared = compare_runs(lambda: contextlib.closing(psycopg2.connect(visitor.database_url)), **asked)
    page = visitor.get("/compare", params=asked).text
    assert "<b " not in page
    text = words(page)
    assert comparisons.summary(compared, "", "").partition(":")[2] in text
    assert all(said in text for said in (*comparisons.broken(compared), *comparisons.remarks(compared)))
    rows = [
        (
            compared.comparison.series[name].outcome,
            compared.notes[name],
            *comparisons.row(compared, name)[:-1],
        )
        for name, _ in comparisons.ordered(compared)
    ]
    assert " ".join(cell for row in rows for cell in row if cell) in text


def test_an_interval_is_drawn_where_its_numbers_say_and_each_side_leads_to_its_case(visitor):
    page = visitor.page("/compare?base=gpus-5&candidate=gpus-0&verdict=regressed")
    assert "build 14 against build 9: 1 regressed" in words(page)
    assert "-30% 0 +30%" in words(page)
    low, high = map(float, re.search(r"([-\d.]+)% to ([-\d.]+)%", page).groups())
    [drawn] = re.findall(r'class="interval" x1="([\d.]+)%" x2="([\d.]+)%"', page)
    assert [float(x) * 0.6 - 30 for x in drawn] == pytest.approx([low, high], abs=0.06)
    cases = [re.search(rf'of-{side} number"><a href="([^"]*)', page)[1] for side in ("base", "candidate")]
    assert cases == [visitor.case(run_id, "train") for run_id in ("gpus-5", "gpus-0")]
    assert tone(page) == "bad"


def test_what_is_left_to_choose_is_filled_in_and_put_into_the_address(visitor):
    def chosen(path):
        return dict(visitor.get(path).url.params)

    from_a_run = link(visitor.page("/runs/gpus-3"), "Compare this run")
    assert chosen(from_a_run) == {"suite": "gpus", "base": "gpus-4", "candidate": "gpus-3"}
    assert chosen("/compare?suite=gpus") == {"suite": "gpus", "base": "gpus-1", "candidate": "gpus-0"}
    sizes = {"suite": "gpus", "by": "size", "run": "gpus-0", "base": "1024", "candidate": "4096"}
    assert chosen("/compare?suite=gpus&by=size") == sizes
    assert "runs commits targets values of dtype values of size" in visitor.read("/compare?suite=gpus")
    assert "fleet does not have two runs" in visitor.read("/compare?suite=fleet")


def test_commits_are_found_by_hash_or_tag_among_the_viewers_runs(newcomer, suite):
    suite.add(3, [suite.measured("b", 100)], revision="a" * 40, revision_tag="v1")
    suite.add(2, [suite.broken("b", "exit_code", MARKUP)], revision="b" * 40)
    suite.add(1, [suite.measured("b", 50)], revision="a" * 40, dag_id="other")
    suite.add(0, [suite.measured("b", 50)], revision="c" * 40, dag_id="other")
    path = "/compare?suite=s&by=commit&base={}&candidate={}"
    text = newcomer.read(path.format("aaaa", "bbbb"), dags="s")
    assert "Base: s, build 1 " in text
    assert f"Newly broken: b on rig: {MARKUP}" in text
    assert "cccc against v1: 1 regressed" in newcomer.read(path.format("v1", "cccc"))
    assert "cccc" not in newcomer.page("/compare?suite=s&by=commit", dags="s")
    for ref in ("cccc", "aaa", "main"):
        refused = newcomer.get(path.format("v1", ref), headers={"dags": "s"})
        assert refused.status_code == 400
        assert f'No run of s has the tag "{ref}"' in words(refused.text)


def test_a_run_that_may_not_be_seen_or_a_folder_is_not_found(visitor):
    missing = visitor.get("/runs/none").text
    for query in (
        "base=gpus-1&candidate=fleet-0",
        "base=fleet-0&candidate=gpus-1",
        "by=dtype&run=gpus-0",
        "suite=gpus",
        f"base={visitor.runs}/fleet-0&candidate=fleet-0",
    ):
        assert visitor.get(f"/compare?{query}", headers={"dags": "fleet"}).text == missing, query
    assert "gpus" not in visitor.page("/compare", dags="fleet")
    assert visitor.read("/compare", dags="none").startswith("No results yet")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("by=dtype&base=bf16&candidate=fp23", 'did you mean "fp32"?'),
        ("by=dtyp&base=bf16&candidate=fp32", 'did you mean "dtype"?'),
        ("cases=none", 'No case matches "none"'),
        ("confidence=95", "confidence: Input should be less than 1"),
        ("by=%00", "This address is not right"),
    ],
)
def test_a_choice_that_cannot_be_compared_is_explained(visitor, query, said):
    response = visitor.get(f"/compare?suite=gpus&{query}")
    assert response.status_code == 400
    assert said in words(response.text)


def test_it_is_green_only_when_every_series_was_compared(newcomer, suite):
    a, b = suite.measured("a", 100), suite.measured("b", 100)
    nights = [[a, b], [a, b], [a], [b], [replace(each, values=each.values[:1]) for each in (a, b)]]
    for ago, cases in enumerate(nights):
        suite.add(ago, cases, judged=False)
    pages = [newcomer.page(f"/compare?base=s-{x}&candidate=s-{y}") for x, y in ("10", "02", "23", "44")]
    assert list(map(tone, pages)) == ["good", "warn", "warn", "warn"]
    assert "no series in common" in pages[2]


def test_a_long_table_is_paged_under_the_verdict_of_all_of_it(newcomer, suite):
    cases = [suite.measured("b", 100, n=str(n)) for n in range(103)]
    suite.add(1, cases, judged=False)
    suite.add(0, [*cases[:-1], suite.measured("b", 50, n="102")], judged=False)
    first = newcomer.page("/compare")
    second = newcomer.page("/compare" + link(first, "Next"))
    assert [page.count('class="interval"') for page in (first, second)] == [100, 3]
    assert re.search(r"b\[n=\d+\]", first)[0] == "b[n=102]"
    assert "1 regressed, 102 same" in second
