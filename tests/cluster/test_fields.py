import pytest

from nightbench.cluster import fields


@pytest.mark.parametrize("unset", ["-2", "-1"])
def test_a_value_that_slurm_never_set_is_unknown_and_costs_no_row(unset):
    assert (fields.number(unset), fields.count(unset), fields.exit_status(unset)) == (
        None,
        None,
        (None, None),
    )
