from nightbench.verdict.grouping import Held, Part, first_nights

RUNS = range(0, 200, 10)


def test_a_further_step_never_shares_a_finding_with_an_earlier_one():
    first, other, further = Part(1, "regression", 50), Part(2, "regression", 70), Part(1, "regression", 70)
    assert first_nights([first, other, further], [Held(first, 70), Held(other, 70)], RUNS) == [70, 70, 80]


def test_a_new_finding_is_dated_by_most_of_its_series_and_holds_one_kind():
    parts = [
        Part(1, "regression", 50),
        Part(2, "regression", 60),
        Part(3, "regression", 60),
        Part(4, "faint", 50),
    ]
    assert first_nights(parts, [], RUNS) == [60, 60, 60, 50]
