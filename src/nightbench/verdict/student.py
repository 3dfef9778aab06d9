"""Student's t distribution. scipy takes long to import and a quiet night needs none of it, so it loads on first use."""

from typing import Any

from numpy.typing import ArrayLike


def t_chance(freedom: ArrayLike, t: ArrayLike) -> Any:
    """Of a value below `t`; an array for arrays."""
    from scipy.special import stdtr

    return stdtr(freedom, t)


def t_quantile(freedom: float, chance: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, chance))
