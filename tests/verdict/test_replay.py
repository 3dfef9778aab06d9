"""Small made-up histories, each with a trait of real ones, judged night by night with nothing measured again."""

import numpy as np
import pytest

from nightbench.verdict.nights import History
from nightbench.verdict.replay import Recorded, replay


def noisy(*stretches, noise=0.01, seed=0):
    """Each stretch is a level and a number of nights."""
    levels = np.concatenate([np.full(nights, float(level)) for level, nights in stretches])
    return levels * np.exp(noise * np.random.default_rng(seed).standard_normal(len(levels)))


def lived(*series, better="lower", min_change=None, **extras):
    histories = [History(np.arange(len(values)), np.asarray(values), **extras) for values in series]
    return list(replay([Recorded(("rig", ""), each, better, min_change) for each in histories]))


def told(nights, kinds=("regression", "recovery")):
    """The night, finding, news or kind, and first run of each event."""
    return [
        (night.number, event.finding, event.notice.news or event.notice.kind, event.notice.since)
        for night in nights
        for event in night.events
        if event.notice.kind in kinds
    ]


def test_a_further_step_is_a_finding_of_its_own_against_the_level_before_it():
    nights = lived(noisy((100, 60), (106, 7), (175, 20), noise=0.005))
    assert told(nights) == [(62, 1, "first", 60), (69, 2, "further", 67)]
    sizes = [notice.change.size for notice in nights[-1].judgements[0].notices]
    assert sizes == pytest.approx([0.06, 0.65], abs=0.01)


def test_undoing_the_further_step_leaves_the_first_open():
    nights = lived(noisy((100, 60), (110, 20), (150, 10), (110, 20)))
    assert told(nights)[2:] == [(92, 2, "recovery", None)]
    assert (nights[-1].judgements[0].state, nights[-1].judgements[0].change.index) == ("regressed", 60)


@pytest.mark.parametrize("outlier", [50, 200])
def test_an_old_outlier_does_not_veto_a_step(outlier):
    values = noisy((100, 60), (110, 10), noise=0.013)
    values[40] = outlier
    assert told(lived(values)) == [(62, 1, "first", 60)]


def test_a_noisy_era_long_past_does_not_veto_a_step():
    values = np.concatenate((noisy((100, 50), noise=0.15), noisy((100, 50), (108, 10))))
    assert told(lived(values)) == [(102, 1, "first", 100)]


@pytest.mark.parametrize("seed", range(5))
def test_a_second_mode_is_told_at_most_twice(seed):
    modes = np.random.default_rng(seed).choice([100, 130], 80)
    nights = lived(noisy((100, 40), (130, 3), *((level, 1) for level in modes), seed=seed))
    assert 1 <= len(told(nights, ["regression"])) <= 2
    assert {finding for _, finding, *_ in told(nights)} == {1}


def test_one_good_night_is_no_recovery():
    nights = lived(noisy((100, 40), (130, 6), (100, 1), (130, 6)))
    assert told(nights) == [(42, 1, "first", 40)]
    assert nights[46].judgements[0].reason.endswith("for 1 of the 3 nights of a recovery")


@pytest.mark.parametrize("lasted", [4, 50])
def test_a_regression_that_comes_back_reopens_its_finding(lasted):
    nights = lived(noisy((100, 60), (130, lasted), (100, 16), (130, 10)))
    (first, recovery, back), start = told(nights), 76 + lasted
    assert (first, recovery) == ((62, 1, "first", 60), (62 + lasted, 1, "recovery", None))
    assert back[1:] == (1, "back", start)
    assert nights[back[0]].events[0].opens


def test_another_size_or_a_much_later_one_is_a_new_finding():
    assert told(lived(noisy((100, 60), (130, 5), (100, 10), (200, 5))))[-1] == (77, 2, "first", 75)
    assert told(lived(noisy((100, 60), (130, 5), (100, 45), (130, 5))))[-1] == (112, 2, "first", 110)


def pool(nights, count=20):
    """Runners that differ by far more than any series' own noise."""
    runners = np.exp(np.random.default_rng(1).normal(0, 0.07, nights))
    return [runners * noisy((100, nights), noise=0.005, seed=seed) for seed in range(count)]


def test_a_step_in_one_series_shows_through_a_pool_of_runners():
    series = pool(80)
    series[0][70:] *= 1.08
    assert told(lived(series[0])) == []
    [(night, _, _, since)] = told(lived(*series))
    assert (night <= 75, since) == (True, 70)


def test_a_suite_that_moves_together_is_one_finding():
    series = pool(85)
    for values in series:
        values[70:] *= 2
    events = told(lived(*series))
    assert (len(events), {finding for _, finding, *_ in events}) == (20, {1})


def test_a_faint_step_is_listed_for_five_nights_unless_the_metric_asks_for_it():
    values = noisy((100, 60), (102, 30), noise=0.002)
    nights = lived(values)
    assert (told(nights), told(nights, ["faint"])) == ([], [(62, 1, "first", 60)])
    assert [night.judgements[0].state for night in nights[62:68]] == ["faint"] * 5 + ["stable"]
    assert nights[62].judgements[0].reason.endswith("under 3.5%, so it fails nothing")
    assert told(lived(values, min_change=0.01)) == [(62, 1, "first", 60)]


def test_a_step_that_is_proven_late_is_listed():
    nights = lived(noisy((100, 100), (106, 60), noise=0.04, seed=0))
    [(night, _, _, since)] = told(nights, ["faint"])
    assert (told(nights), night >= 112, abs(since - 100) <= 5) == ([], True, True)
    assert nights[night].judgements[0].reason.endswith("proven late, so it fails nothing")


def test_an_open_regression_hides_no_faint_step():
    nights = lived(noisy((100, 40), (120, 30), (122.5, 10), noise=0.002))
    assert told(nights, ["regression", "faint"]) == [(42, 1, "first", 40), (72, 2, "first", 70)]


def test_steps_within_three_runs_are_one_finding():
    series = [noisy((100, start), (120, 80 - start), seed=start) for start in (60, 61, 63, 68)]
    assert [(finding, since) for _, finding, _, since in told(lived(*series))] == [
        (1, 60),
        (1, 61),
        (1, 63),
        (2, 68),
    ]


def test_slow_nights_that_are_a_habit_are_not_measured_again():
    values = noisy((100, 200))
    values[3::7] *= 1.2
    assert sum(len(night.remeasure) for night in lived(values)[30:]) <= 5


def test_of_a_bad_night_only_a_sample_is_measured_again():
    series = [noisy((100, 40), (130, 1), seed=seed) for seed in range(80)]
    last = lived(*series)[-1]
    assert {each.state for each in last.judgements.values()} == {"suspect"}
    assert len(last.remeasure) == 8


def test_it_never_looks_ahead():
    series = pool(70, 10)
    series[0][45:] *= 1.3
    again = {45: [135.0, 136.0], 60: [1.0]}
    whole, cut = (lived(*(values[:end] for values in series), remeasured=again) for end in (70, 50))
    assert told(cut)
    assert [night.judgements for night in whole[:50]] == [night.judgements for night in cut]


@pytest.mark.parametrize("better", ["lower", "higher"])
def test_a_step_of_the_stated_size_is_caught_in_three_nights(better):
    sign, caught = 1 if better == "lower" else -1, []
    for seed in range(20):
        values = noisy((100, 63), noise=0.015, seed=seed)
        stated = lived(values[:60], better=better)[-1].sensitivities()[0]
        assert (0.04 <= stated.size <= 0.15, stated.nights, stated.advice) == (True, 3, None)
        values[60:] *= 1 + sign * stated.size
        caught.append(bool(told(lived(values, better=better))))
    assert np.mean(caught) >= 0.8


def test_a_noisy_series_keeps_its_word_on_nights_that_it_has_not_seen():
    for seed in range(30):
        values = noisy((100, 70), noise=0.05, seed=seed)
        stated = lived(values[:60])[-1].sensitivities()[0]
        values[60:] *= 1 + stated.size
        assert told(lived(values[: 60 + stated.nights])), seed


@pytest.mark.parametrize(
    ("nights", "spread", "advice"),
    [
        (10, None, "more nights"),
        (60, None, "more repeats, or"),
        (60, 0.3, "more repeats:"),
        (60, 0.01, "a quieter"),
    ],
)
def test_a_series_that_is_too_noisy_says_what_would_help(nights, spread, advice):
    values = noisy((100, nights), noise=0.2)
    repeats = {at: [v * (1 - spread), v, v * (1 + spread)] for at, v in enumerate(values)} if spread else {}
    assert lived(values, repeats=repeats)[-1].sensitivities()[0].advice.startswith(advice)


def test_a_few_wild_nights_make_a_series_slow_to_tell_but_not_useless():
    values = noisy((100, 60))
    values[4::9] *= np.linspace(1.05, 1.6, 7)
    stated = lived(values)[-1].sensitivities()[0]
    assert (stated.size <= 0.1, stated.nights, stated.advice) == (True, 10, None)


@pytest.mark.parametrize("way_back", [(100, 100), (100, 88), (75, 90)])
def test_three_lucky_nights_do_not_make_the_usual_level_a_regression(way_back):
    assert told(lived(noisy((100, 60), (70, 3), *((level, 1) for level in way_back), (100, 30)))) == []


def test_what_is_left_of_three_lucky_nights_becomes_the_level():
    nights = lived(noisy((100, 60), (50, 3), (90, 30)))
    last = nights[-1].judgements[0]
    assert (told(nights), last.state, last.baseline.level) == ([], "stable", pytest.approx(90, abs=1))


def test_an_improvement_that_comes_with_a_recovery_is_listed():
    nights = lived(noisy((100, 60), (130, 40), (70, 10)))
    assert [each[2:] for each in told(nights, ["recovery", "improvement"])] == [
        ("recovery", None),
        ("first", 100),
    ]
    assert nights[102].judgements[0].change.size == pytest.approx(-0.3, abs=0.02)


@pytest.mark.parametrize("seed", [4, 6])
def test_series_that_stay_as_they_were_while_most_improve_have_not_regressed(seed):
    runners = noisy((1, 80), noise=0.05, seed=seed)
    series = [
        runners * noisy((100, 60), (75 if n < 8 else 100, 20), noise=0.005, seed=n + 10) for n in range(12)
    ]
    assert told(lived(*series)) == []


def test_two_spikes_on_a_constant_series_are_no_coarse_timer():
    values = noisy((100, 60), (105, 5), noise=0)
    values[[30, 45]] = 200
    assert told(lived(values)) == [(62, 1, "first", 60)]


@pytest.mark.parametrize(("better", "least"), [("lower", 0.5), ("lower", 2), ("higher", 0.6)])
def test_a_large_min_change_does_not_make_a_quiet_series_noisy(better, least):
    stated = lived(noisy((100, 60), noise=0.001), better=better, min_change=least)[-1].sensitivities()[0]
    assert stated == (pytest.approx(1.2 * least), 3, None)


@pytest.mark.parametrize("seed", range(3))
def test_a_gentle_drift_is_one_finding_that_ends_when_it_stops(seed):
    values = noisy((100, 220), noise=0.003, seed=seed) * np.interp(range(220), (60, 150), (1, 1.12))
    nights = lived(values)
    assert (len(told(nights, ["drift"])), told(nights)) == (1, [])
    assert {night.judgements[0].state for night in nights[100:150]} == {"drifting"}
    assert nights[149].judgements[0].change.size == pytest.approx(0.11, abs=0.015)
    assert nights[-1].judgements[0].state == "stable"
