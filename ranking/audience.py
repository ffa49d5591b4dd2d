"""Who may be suggested to whom, by people's attributes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphfriends.graph.csr import Csr, Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NOBODY, Ids, Mask
from graphfriends.model.attributes import DISCOVERABLE
from graphfriends.model.conditions import ORDERINGS
from graphfriends.model.requests import SuggestRequest


@dataclass(frozen=True, eq=False)
class Audience:
    """A person is suggested only those who are offered in the group that they seek. Without
    `same` there is one group."""

    offered: Ids  # NOBODY for those who are never suggested
    sought: Ids
    popular: Callable[[], Ids]  # the order to fill in

    @cached_property
    def pools(self) -> Csr:
        """Each group's people, in that order."""
        popular = self.popular()
        people = popular[self.offered[popular] != NOBODY]
        groups = int(max(self.sought.max(initial=0), self.offered[people].max(initial=0))) + 1
        return Csr.of(groups, Links(self.offered[people], people))


def eligible(snapshot: Snapshot, request: SuggestRequest) -> Mask:
    """Return who is discoverable and passes `only`."""
    return ~snapshot.hidden_by(DISCOVERABLE) & passing(snapshot, request)


def passing(snapshot: Snapshot, request: SuggestRequest) -> Mask:
    passes = np.ones(len(snapshot.names), bool)
    for name, test in request.tests.items():
        attribute, conditions = (
            snapshot.attribute(name),
            [c for c in request.only if c.column == name],
        )
        are_ranges = all(condition.operator in ORDERINGS for condition in conditions)
        passes &= attribute.within(conditions, test) if are_ranges else attribute.where(test)
    return passes


def groups_of(snapshot: Snapshot, request: SuggestRequest) -> tuple[Ids, Ids]:
    """Return the group in which each person is offered, and the one that they seek."""
    passes, sought = eligible(snapshot, request), np.zeros(len(snapshot.names), np.uint32)
    for name in request.same:
        groups = snapshot.attribute(name).groups
        passes &= groups > 0  # so the group of those without a value stays empty
        combined = sought.astype(np.uint64) << np.uint64(32) | groups
        sought = np.unique(combined, return_inverse=True)[1].astype(np.uint32)
    return (sought if passes.all() else np.where(passes, sought, NOBODY)), sought
