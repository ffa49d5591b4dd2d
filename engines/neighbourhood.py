"""The learned ranking for one person in Neo4j: fetch the lists that it walks, and run it here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from graphfriends.cypher import asking, scanning
from graphfriends.cypher.asking import FriendList, Row
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import from_lists
from graphfriends.model.attributes import DISCOVERABLE, FRIENDS_VISIBLE, Value
from graphfriends.model.learned import Network
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.table import NULL
from graphfriends.ranking.answers import scores_in, suggestions_in
from graphfriends.ranking.index import Exclusions, GraphIndex
from graphfriends.ranking.learned.describing import describe
from graphfriends.ranking.learned.ranking import depth
from graphfriends.ranking.pairs import Pair
from graphfriends.ranking.pipeline import barring
from graphfriends.store.stored_graph import StoredGraph


class Neighbourhood:
    """It grows in steps, since each step's lists tell whose are needed next: the person's own,
    their friends', the vouchers', and the shortlist's."""

    def __init__(self, stored: StoredGraph, network: Network, shown: Sequence[str] = ()) -> None:
        self._stored, self._network = stored, network
        self._attributes = list(dict.fromkeys([*network.inputs.attributes, *shown]))
        self._lists: dict[str, FriendList] = {}
        self._hub_friends: list[str] = []

    def best_rows(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Row]:
        if not self._fetch_around(name):
            return []
        stored = self._stored
        exclude = exclude + asking.unwanted(stored.statements, stored.key(name), request)
        index, person, excluded = self._completed(name, request, exclude, [])
        shown = {attribute: attribute for attribute in request.attributes}
        limit = request.limit and request.most_rows
        from_the_top = replace(request, limit=limit, offset=0, fill=None, show=shown)
        return [
            Row(one.name, one.mutual, list(one.via), one.score or 0, one.attributes)
            for one in suggestions_in(index, person, from_the_top, excluded)
        ]

    def scores(self, name: str, pairs: list[Pair]) -> dict[Pair, float]:
        if not self._fetch_around(name):
            return {}
        index, _, _ = self._completed(name, None, [], [other for _, other in pairs])
        return scores_in(index, pairs, self._network)

    def _fetch_around(self, name: str) -> bool:
        """Return whether the person exists."""
        self._fetch([name], hubs_too=True)
        if own := self._lists.get(name):
            friends = list(set(own.friends) - set(own.private))
            self._fetch(friends)
            self._hub_friends = [friend for friend in friends if self._is_unread_hub(friend)]
        return bool(own)

    def _completed(
        self, name: str, request: SuggestRequest | None, exclude: list[str], others: list[str]
    ) -> tuple[GraphIndex, int, Exclusions]:
        """Fetch until every list that the kernel would walk is here."""
        network, size = self._network, depth(self._network, request) if request else 0
        request = request or SuggestRequest()
        self._fetch(others)
        while True:
            index, id_of = self._index()
            ids = np.array([id_of[other] for other in exclude if other in id_of], np.uint32)
            excluded, person = index.excluding(request, ids), np.array([id_of[name]], np.uint32)
            with barring(index, excluded) as barred:
                found = describe(index, network.inputs, person, barred, size, request.min_mutual)
            vouchers, listed = map(index.snapshot.names_of, (found.vouchers, found.rows.suggestion))
            # A hub's list tops up a short list, and only it can show that another hub is on it.
            is_short = len(listed) < size or request.min_mutual > 1
            if self._hub_friends and (is_short or any(map(self._is_unread_hub, listed + others))):
                self._fetch(self._hub_friends, hubs_too=True)
                self._hub_friends = []
            elif network.inputs.trust and self._fetch(vouchers):
                continue
            elif not self._fetch(vouchers + listed):
                self._require_inputs(index)
                return index, id_of[name], excluded

    def _fetch(self, names: Iterable[str], hubs_too: bool = False) -> bool:
        """Return whether anything was new. A hub's list comes only if it is asked for."""
        if new := [name for name in dict.fromkeys(names) if hubs_too or name not in self._lists]:
            keys, longest = (
                list(map(self._stored.key, new)),
                MAX_COUNT if hubs_too else self._network.inputs.longest_list,
            )
            with_dates = bool(self._network.inputs.recent_hours)
            found = asking.lists(
                self._stored.statements, keys, longest, self._attributes, with_dates
            )
            self._lists |= found
            return bool(found)
        return False

    def _is_unread_hub(self, name: str) -> bool:
        return name in self._lists and self._lists[name].degree > len(self._lists[name].friends)

    def _index(self) -> tuple[GraphIndex, dict[str, int]]:
        lists = self._lists.values()
        is_dated = self._network.inputs.recent_hours
        snapshot, id_of = from_lists(
            {name: one.friends for name, one in self._lists.items()},
            list(chain.from_iterable(one.since for one in lists)) if is_dated else None,
        )

        def false_for(names: Iterable[list[str]]) -> Attribute:
            codes = np.full(len(id_of), NULL, np.int32)
            codes[[id_of[name] for name in chain.from_iterable(names)]] = 0
            return Attribute([False], codes)

        def column(place: int) -> Attribute:
            value_of: dict[str, Value | None] = {}
            for name, one in self._lists.items():
                value_of.update(zip([*one.friends, name], one.values[place], strict=True))
            return Attribute.of(map(value_of.get, id_of))

        attributes = {
            FRIENDS_VISIBLE: false_for(one.private for one in lists),
            DISCOVERABLE: false_for(one.undiscoverable for one in lists),
            **{name: column(place) for place, name in enumerate(self._attributes)},
        }
        degrees = np.zeros(len(id_of), np.uint32)
        degrees[[id_of[name] for name in self._lists]] = [one.degree for one in lists]
        snapshot = replace(snapshot, attributes=attributes)
        return GraphIndex(snapshot, degrees), id_of

    def _require_inputs(self, index: GraphIndex) -> None:
        """What this part of the graph lacks, the rest may have."""
        here, stored = index.snapshot, self._stored
        self._network.inputs.require(
            lambda: bool(here.dated_count) or scanning.has_dates(stored.statements),
            lambda name: bool(here.attribute(name).values or stored.values_of(name, 1, 1)),
        )
