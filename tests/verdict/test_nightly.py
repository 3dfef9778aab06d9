import math

import numpy as np
import pytest
from pydantic import TypeAdapter

from nightbench.errors import NightbenchError
from nightbench.verdict.baseline import Nights
from nightbench.verdict.nightly import judge_night
from nightbench.verdict.nights import History, Memory
from nightbench.verdict.noise import FLEETING_SHARES, learn_suite_noise

MEMORY = TypeAdapter(Memory)


def history_of(values, **extras):
    return History(10 * np.arange(len(values)), np.array(values, dtype=float), **extras)


class Series:
    """Lives through nights as the DAG does, with its memory passing through JSON."""

    def __init__(self, nights=30, level=100.0, noise=1.0, seed=0, **options):
        self.rng, self.noise = np.random.default_rng(seed), noise
        self.options = {"better": "lower", **options}
        self.values = [self.measure(level) for _ in range(nights)]
        self.disturbed, self.remeasured, self.memory = set(), {}, Memory()

    def measure(self, level):
        return level + self.noise * self.rng.standard_normal()

    def night(self, level, again=None, budget=9, disturbed=False):
        number, later = 10 * len(self.values), []
        self.values.append(self.measure(level))
        self.disturbed |= {number} if disturbed else set()
        while True:
            history = history_of(self.values, disturbed=self.disturbed, remeasured=self.remeasured)
            judged = judge_night(history, memory=self.memory, **self.options)
            if not judged.remeasure or len(later) >= budget:
                break
            later.append(self.measure(level if again is None else again))
            self.remeasured[number] = later
        self.memory = MEMORY.validate_json(MEMORY.dump_json(judged.memory))
        return judged

    def states(self, level, nights, **options):
        return [self.night(level, **options).state for _ in range(nights)]


def kinds(judged):
    return [notice.kind for notice in judged.notices]


def test_an_ordinary_night_is_stable_inside_its_band():
    judged = Series().night(100)
    assert (judged.state, judged.remeasure, judged.confirmation) == ("stable", False, None)
    assert 96 < judged.baseline.low < 99 < judged.baseline.level < 101 < judged.baseline.high < 104


def test_one_slow_execution_is_only_a_suspect_however_slow():
    judged = Series().night(1000, budget=0)
    assert (judged.state, judged.remeasure) == ("suspect", True)


def test_a_suspect_that_reproduces_is_confirmed_the_same_night():
    series = Series()
    judged = series.night(110)
    assert (judged.state, judged.confirmation, judged.change.index) == ("regressed", "confirmed", 300)
    assert judged.change.size_low < 0.1 < judged.change.size_high
    assert len(series.remeasured[300]) == 2


def test_a_one_off_does_not_reproduce():
    series = Series()
    judged = series.night(150, again=100)
    assert (judged.state, judged.confirmation) == ("stable", "did not reproduce")
    assert series.night(110).state == "regressed"


def test_with_no_budget_the_third_night_confirms_and_names_the_first():
    series = Series()
    assert series.states(110, 3, budget=0) == ["suspect", "suspect", "regressed"]
    assert series.memory.changes[0].change.index == 300


def test_remeasuring_ends_by_itself_when_it_cannot_decide():
    series = Series()
    series.noise = 0
    judged = series.night(103, budget=100)
    assert (judged.state, judged.confirmation, judged.remeasure) == ("suspect", "undecided", False)


def test_a_regression_outlasts_the_window_and_its_recovery_is_told_once():
    series = Series()
    series.night(110)
    series.values += [series.measure(110) for _ in range(419)]
    assert set(series.states(110, 10)) == {"regressed"}
    judged = series.night(100)
    assert (judged.state, kinds(judged), judged.notices[0].change.index) == ("stable", ["recovery"], 300)
    later = [series.night(100) for _ in range(15)]
    assert all(night.state == "stable" and "recovery" not in kinds(night) for night in later)


def test_one_good_execution_is_no_recovery():
    series = Series()
    series.states(110, 5)
    assert series.night(100, again=110).state == "regressed"


def test_a_partial_fix_is_still_a_regression_of_the_new_size():
    series = Series()
    series.states(130, 8)
    assert set(series.states(110, 8)) == {"regressed"}
    assert series.memory.changes[0].change.size == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("levels", [[110], [110] * 20, [110] * 6 + [130] * 6])
def test_an_accepted_level_is_the_baseline_at_once(levels):
    series = Series()
    for level in levels:
        series.night(level)
    series.memory = series.memory.accepted(series.memory.changes[-1].change.index)
    assert set(series.states(levels[-1], 12)) == {"stable"}
    assert series.night(levels[-1] + 15).state == "regressed"


def test_an_improvement_settles_and_losing_it_is_a_regression():
    series = Series()
    assert series.states(85, 7) == ["improved"] * 5 + ["stable"] * 2
    assert series.night(100).state == "regressed"


def test_one_lucky_night_does_not_make_the_next_a_regression():
    series = Series()
    assert series.night(85).state == "improved"
    assert set(series.states(100, 10)) == {"stable"}


@pytest.mark.parametrize(("better", "state"), [("higher", "improved"), (None, "changed")])
def test_the_direction_names_the_change(better, state):
    assert Series(better=better).night(115).state == state


def test_a_change_under_min_change_is_never_raised():
    assert set(Series(noise=0.01).states(100.5, 12)) == {"stable"}
    assert Series(noise=0.01, min_change=0.001).night(100.5).state == "regressed"


def test_a_step_too_small_for_one_night_is_found_over_several():
    assert Series(nights=60, min_change=0.01).states(103, 10, budget=0)[-1] == "regressed"


def test_a_slow_creep_is_drifting():
    series = Series(nights=50)
    series.values += [series.measure(100 + at / 10) for at in range(150)]
    judged = series.night(115)
    assert (judged.state, judged.change.kind) == ("drifting", "drift")
    assert series.night(135).state == "regressed"


def test_disturbed_nights_stay_out_of_the_baseline_but_are_judged():
    series = Series()
    series.values += [150.0] * 9
    series.disturbed = set(range(300, 390, 10))
    assert series.night(100).baseline.level == pytest.approx(100, abs=1)
    assert Series().states(120, 3, budget=0, disturbed=True)[-1] == "regressed"


def test_a_series_with_bad_whole_nights_must_wait_for_more():
    series = Series()
    series.values[10], series.remeasured[100] = 112.0, [112.0, 112.5]
    assert series.night(110).state == "suspect"
    assert series.states(110, 4)[-1] == "regressed"


@pytest.mark.parametrize(("level", "worse"), [(0.0, 3.0), (-5.0, -4.0), (7.0, 8.0), (-1.0, 0.0)])
def test_constant_zero_and_negative_series_regress_and_recover(level, worse):
    series = Series(level=level, noise=0)
    assert [series.night(value).state for value in (level, worse, worse)] == [
        "stable",
        "regressed",
        "regressed",
    ]
    assert kinds(series.night(level)) == ["recovery"]


def test_one_tick_of_a_flickering_timer_is_no_regression():
    series = Series(noise=0)
    for at in (4, 15, 22):
        series.values[at], series.remeasured[10 * at] = 105.0, [100.0]
    assert series.night(105).state != "regressed"


def test_what_cannot_be_judged_says_why_and_forgets_nothing():
    assert "needs 5 earlier undisturbed runs, and there are 0" in Series(nights=0).night(100).reason
    assert Series(nights=4).night(100).state == "not judged"
    series = Series()
    series.night(110)
    assert series.night(math.nan).reason == "tonight has no finite value"
    assert series.night(110).state == "regressed"


def test_failed_remeasurements_count_towards_the_limit():
    judged = judge_night(
        history_of([*Series().values, 120], remeasured={300: [math.nan] * 6}), better="lower"
    )
    assert (judged.state, judged.remeasure) == ("suspect", False)


def test_points_out_of_order_are_refused():
    with pytest.raises(NightbenchError, match="rising numbers"):
        judge_night(History(np.array([2, 2]), np.ones(2)), better="lower")


def histories(between, within, first_repeat=0.0):
    rng = np.random.default_rng(0)
    for _ in range(100):
        repeats = 100 + between * rng.standard_normal((30, 1)) + within * rng.standard_normal((30, 3))
        repeats[:, 0] += first_repeat
        yield history_of(
            np.median(repeats, axis=1), repeats={10 * at: night for at, night in enumerate(repeats.tolist())}
        )


@pytest.mark.parametrize(
    ("between", "within", "first_repeat", "share"), [(0, 1.5, 0, 1), (0.707, 1.055, 0, 0.5), (1, 0.1, 20, 0)]
)
def test_a_suite_learns_how_much_of_its_noise_is_fleeting(between, within, first_repeat, share):
    learnt = learn_suite_noise(Nights(each, Memory()) for each in histories(between, within, first_repeat))
    assert FLEETING_SHARES @ learnt.share_weights == pytest.approx(share, abs=0.15)


def test_random_histories_always_get_a_judgement_that_can_be_stored():
    rng = np.random.default_rng(0)
    for _ in range(60):
        series = Series(nights=0, noise=rng.choice([0, 0.01]))
        for level in rng.choice([0, -1, 1, 2, 1e12, math.nan], 8):
            for _ in range(rng.integers(1, 8)):
                judged = series.night(float(level), disturbed=rng.random() < 0.2)
                assert judged.reason
                assert "nan" not in repr(judged)
            if rng.random() < 0.3:
                series.memory = series.memory.accepted(10 * len(series.values) - 20)


def test_tight_repeats_do_not_make_a_short_history_look_certain():
    values = [100, 101, 99, 100.5, 99.5]
    repeats = {10 * at: [value - 0.001, value, value + 0.001] for at, value in enumerate(values)}
    history = history_of([*values, 112], repeats=repeats, remeasured={50: [112] * 6})
    assert judge_night(history, better="lower").state == "suspect"
