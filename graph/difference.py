"""What one snapshot has and another lacks, and so what has to be written."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphfriends.graph.csr import Links
from graphfriends.graph.pair_keys import is_among, pair_key
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, NOBODY, Ids, Mask


@dataclass(frozen=True)
class Difference:
    """Masks over a snapshot's people and friendships, and some of its links."""

    people: Mask
    friendships: Mask
    attributes: Mask  # the people who have another value for any
    dates: Mask  # the friendships that both have, with another date
    links: Mapping[str, Links]

    @classmethod
    def everything(cls, snapshot: Snapshot) -> Difference:
        """For when the other is not known."""
        people = np.ones(len(snapshot.names), bool)
        dates = (
            np.zeros(len(snapshot), bool) if snapshot.since is None else snapshot.since != NO_DATE
        )
        friendships = np.ones(len(snapshot), bool)
        return cls(people, friendships, people & bool(snapshot.attributes), dates, snapshot.links)

    @classmethod
    def between(cls, snapshot: Snapshot, other: Snapshot, any_date: bool = False) -> Difference:
        """A date counts if it is earlier than the other's or, with `any_date`, not the same."""
        ids, other_keys = other.ids_of(snapshot.names), other.keys()
        # Both are numbered in the order of names, so the lower person stays the lower.
        keys = pair_key(ids[snapshot.low], ids[snapshot.high])
        in_both, dates = is_among(keys, other_keys), np.zeros(len(snapshot), bool)
        if snapshot.since is not None:
            places = np.searchsorted(other_keys, keys[in_both])
            theirs = NO_DATE if other.since is None else other.since[places]
            dates[in_both] = (np.not_equal if any_date else np.less)(
                snapshot.since[in_both], theirs
            )
        attributes = np.zeros(len(ids), bool)
        for name, attribute in snapshot.attributes.items():
            attributes |= attribute.differs_from(other.attribute(name).take(ids))
        links = {
            type: _lacking(some, ids, other.links[type])
            for type, some in snapshot.links.items()
            if type in other.links
        }
        return cls(ids == NOBODY, ~in_both, attributes, dates, links)

    def __bool__(self) -> bool:
        masks = self.people, self.friendships, self.attributes, self.dates
        return any(mask.any() for mask in masks) or any(len(a) for a, _ in self.links.values())


def _lacking(links: Links, ids: Ids, theirs: Links) -> Links:
    starts, ends = ids[links.starts], ids[links.ends]
    is_known = (starts != NOBODY) & (ends != NOBODY)
    return links.take(~(is_known & is_among(pair_key(starts, ends), np.sort(pair_key(*theirs)))))
