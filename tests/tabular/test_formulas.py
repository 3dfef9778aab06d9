import pytest

from nightbench.tabular.formulas import as_text, from_text


@pytest.mark.parametrize("cell", ["=1+1", "+x", "-x", "@x", "\tx", "\rx", "'=x"])
def test_a_formula_is_guarded_and_comes_back(cell):
    assert as_text(cell) == f"'{cell}"
    assert from_text(as_text(cell)) == cell


@pytest.mark.parametrize("cell", ["", "gemm", "'quoted'", "a=b"])
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == from_text(cell) == cell
