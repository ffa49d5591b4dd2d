"""The classic rankings, each one value in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphfriends.model.arrays import Floats, Longs

# Terms are summed as integers of this unit, so that the order of summing cannot matter.
TERM_UNIT = 2**40
# Scores travel as integers of this unit: nine decimals.
SCORE_UNIT = 10**9


class Overlap(NamedTuple):
    """What a classic score is made from, for many pairs of a person and a candidate."""

    mutual: Longs
    total: Longs  # of the mutual friends' terms, in TERM_UNIT
    degree: Longs
    other_degree: Longs


class Fused(IntEnum):
    """The formulas that `ranking/fused.py` has built in."""

    COUNT = 0
    SUM = 1
    JACCARD = 2


@dataclass(frozen=True)
class Ranking:
    score: Callable[[Overlap], NDArray[Any]]  # in SCORE_UNIT; it is rounded half to even
    # What a mutual friend adds to the total, by their degree. It must be below 2.
    term: Callable[[Longs], Floats] | None = None
    # The rest only make things quicker, and a new ranking can leave them out.
    uses_other_degree: bool = True
    fused: Fused | None = None
    # The most that a candidate with one mutual friend can score, by the person's degree.
    best_with_one_mutual: Callable[[int], float] | None = None

    def terms(self, degrees: NDArray[Any]) -> Longs:
        """In TERM_UNIT. Someone with fewer than two friends is nobody's mutual friend."""
        terms = self.term(degrees.clip(2)) if self.term else np.zeros(len(degrees))
        return np.rint(terms * TERM_UNIT).astype(np.int64)

    def scores(self, overlap: Overlap) -> Longs:
        return np.round(self.score(overlap)).astype(np.int64)

    @property
    def is_count(self) -> bool:
        return self.fused is Fused.COUNT


def in_score_units(total: Any) -> Any:
    """Convert from TERM_UNIT exactly, rounding half to even. That is total * 5^9 / 2^31, taken in
    two parts so that it cannot overflow."""
    low = (total & 0x7FFFFFFF) * 5**9
    whole, fraction = (total >> 31) * 5**9 + (low >> 31), low & 0x7FFFFFFF
    return whole + (fraction + (whole & 1) > 2**30)


def jaccard(mutual: Any, degree: Any, other_degree: Any) -> Any:
    return mutual * float(SCORE_UNIT) / (degree + other_degree - mutual)


def _sum_of(term: Callable[[Longs], Floats]) -> Ranking:
    return Ranking(lambda pair: in_score_units(pair.total), term, False, Fused.SUM)


RANKINGS = {
    "mutual": Ranking(lambda pair: pair.mutual, uses_other_degree=False, fused=Fused.COUNT),
    "adamic-adar": _sum_of(lambda degree: 1 / np.log(degree)),
    "resource-allocation": _sum_of(lambda degree: 1 / degree),
    "jaccard": Ranking(
        lambda pair: jaccard(pair.mutual, pair.degree, pair.other_degree),
        fused=Fused.JACCARD,
        best_with_one_mutual=lambda degree: 1 / degree,
    ),
}

# This one is no formula, but a model: see `learned.py`.
LEARNED = "learned"

if TYPE_CHECKING:
    Rank = str
else:
    Rank = Literal[*RANKINGS, LEARNED]
