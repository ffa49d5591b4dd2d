"""The order in which to fill one person's list, for an engine that checks each candidate itself."""

from collections.abc import Mapping

import numpy as np

from graphfriends.model.arrays import NOBODY
from graphfriends.model.attributes import Value, comparable
from graphfriends.model.requests import SuggestRequest
from graphfriends.ranking.audience import Audience, eligible
from graphfriends.ranking.fill import ShortLists, Strangers
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pipeline import barring
from graphfriends.ranking.similar import similar_rows
from graphfriends.ranking.traits import traits_in


def fill_order(
    index: GraphIndex,
    request: SuggestRequest,
    name: str,
    own: Mapping[str, Value | None],
    count: int,
) -> list[str]:
    """The person and their `own` attributes may be newer than the index."""
    snapshot = index.snapshot
    passes = eligible(snapshot, request)
    for same in request.same:
        attribute = snapshot.attribute(same)
        passes &= attribute.groups == (attribute.group_of.get(comparable(own[same])) or NOBODY)
    order = index.popular[passes[index.popular]]
    if request.fill == "similar":
        one_group = np.zeros(index.size, np.uint32)
        audience = Audience(np.where(passes, one_group, NOBODY), one_group, lambda: order)
        people = np.append(snapshot.known_ids([name]), np.uint32(NOBODY))[:1]
        empty = np.zeros(1, np.uint32)
        short = ShortLists(people, 1, empty, empty, empty, min(count, index.size))
        with barring(
            index, index.excluding(SuggestRequest())._replace(audience=audience)
        ) as barred:
            held = traits_in(snapshot, own)
            alike = similar_rows(index, Strangers.of(index, barred), short, held).suggestion
        order = np.append(alike, order[:count][~np.isin(order[:count], alike)])
    return snapshot.names_of(order[:count])
