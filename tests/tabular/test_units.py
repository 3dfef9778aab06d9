import pytest

from nightbench.tabular.units import implied_direction


@pytest.mark.parametrize(
    ("units", "better"),
    [
        ("MB/s,Gflops/seconds,GFLOPS,ops/ms,ns/day,/s,images per second,Gbps,IOPS", "higher"),
        ("s,µs,seconds,ns/op,ms/iter,s/step", "lower"),
        (",%,kB,B/op,hour/ns,W,points", None),
    ],
)
def test_a_rate_or_a_time_implies_its_direction(units, better):
    assert {implied_direction(unit) for unit in units.split(",")} == {better}
