"""The learned ranking for one person in Neo4j: fetch the lists that it walks, and run it here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from graphfriends.cypher import asking, scanning
from graphfriends.cypher.asking import FriendList, Row
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.building import from_lists
from graphfriends.model.arrays import Ids
from graphfriends.model.attributes import DISCOVERABLE, FRIENDS_VISIBLE, Value
from graphfriends.model.learned import Network
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.table import NULL
from graphfriends.ranking.answers import scores_in, suggestions_in
from graphfriends.ranking.index import GraphIndex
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
        index, id_of = self._completed(name, request, exclude, [])
        excluded = index.excluding(request, _ids(exclude, id_of))
        shown = {attribute: attribute for attribute in request.attributes}
        limit = request.limit and request.most_rows
        from_the_top = replace(request, limit=limit, offset=0, fill=None, show=shown)
        return [
            Row(one.name, one.mutual, list(one.via), one.score or 0, one.attributes)
            for one in suggestions_in(index, id_of[name], from_the_top, excluded)
        ]

    def scores(self, name: str, pairs: list[Pair]) -> dict[Pair, float]:
        if not self._fetch_around(name):
            return {}
        index, _ = self._completed(name, None, [], [other for _, other in pairs])
        return scores_in(index, pairs, self._network)

    def _fetch_around(self, name: str) -> bool:
        """Return whether the person exists."""
        self._read([name], with_friends=True)
        self._hub_friends = [other for other in self._unread_hubs() if other != name]
        if name in self._unread_hubs():
            self._read([name], hubs_too=True)
        return name in self._lists

    def _completed(
        self, name: str, request: SuggestRequest | None, exclude: list[str], others: list[str]
    ) -> tuple[GraphIndex, dict[str, int]]:
        """Fetch until every list that the kernel would walk is here."""
        network, size = self._network, depth(self._network, request) if request else 0
        request = request or SuggestRequest()
        self._fetch(others)
        index, id_of = self._index()
        while True:
            excluded, person = index.excluding(request, _ids(exclude, id_of)), _ids([name], id_of)
            with barring(index, excluded) as barred:
                found = describe(index, network.inputs, person, barred, size, request.min_mutual)
            vouchers, listed = map(index.snapshot.names_of, (found.vouchers, found.rows.suggestion))
            is_last = not (network.inputs.trust and self._fetch(vouchers))
            if is_last:
                self._fetch(vouchers + listed)
            hubs = self._unread_hubs()
            # A hub's list tops up a short list, and only it can show that another hub is on it.
            is_short = len(listed) < size or request.min_mutual > 1
            if self._hub_friends and (is_short or hubs.intersection(listed + others)):
                self._read(self._hub_friends, hubs_too=True)
                self._hub_friends, is_last = [], False
            index, id_of = self._index()
            if is_last and hubs.isdisjoint(vouchers):  # a hub gives way to another voucher
                self._require_inputs(index)
                return index, id_of

    def _fetch(self, names: list[str]) -> bool:
        """Return whether any list was new."""
        known = len(self._lists)
        if new := list(set(names) - self._lists.keys()):
            self._read(new)
        return len(self._lists) > known

    def _read(self, names: list[str], with_friends: bool = False, hubs_too: bool = False) -> None:
        inputs, keys = self._network.inputs, list(map(self._stored.key, names))
        self._lists |= asking.lists(
            self._stored.statements,
            keys,
            with_friends,
            MAX_COUNT if hubs_too else inputs.longest_list,
            self._attributes,
            with_dates=bool(inputs.recent_hours),
        )

    def _unread_hubs(self) -> set[str]:
        return {name for name, one in self._lists.items() if one.degree > len(one.friends)}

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


def _ids(names: list[str], id_of: dict[str, int]) -> Ids:
    return np.array([id_of[name] for name in names if name in id_of], np.uint32)
