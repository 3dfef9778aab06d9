from nightbench.pages.forest import Row, forest


def row(size, interval=None):
    return Row("same", {}, size, interval, "higher")


def test_a_vague_or_unbounded_interval_runs_off_the_axis_and_does_not_stretch_it():
    drawn = forest([row(0.05, (-0.9, 40)), row(-0.05, (None, 0.0)), row(0.0, (-0.1, None)), row(None)])
    assert drawn.ends == ("-20%", "+20%")
    assert [each for _, each in drawn.rows] == [
        (62.5, (0, 100)),
        (37.5, (0, 50)),
        (50, (25, 100)),
        (None, None),
    ]


def test_the_axis_holds_the_margin_and_a_change_of_several_times():
    assert forest([row(0.001)], 0.05).margin == (25, 75)
    drawn = forest([row(2.0), row(-0.5)])
    assert (drawn.ends[1], drawn.zero, drawn.rows[0][1].point) == ("+500%", 16.67, 50)
