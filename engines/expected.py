"""The kinds of request that a graph in memory has been asked for, and is kept ready for."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import cast
from uuid import UUID

from graphfriends.engines.engine import Options
from graphfriends.model.names import Person
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.rankings import LEARNED
from graphfriends.model.requests import SuggestKeywords, SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.ranking.answers import suggestions_in
from graphfriends.ranking.at_once import AtOnce
from graphfriends.ranking.edited import Outdated
from graphfriends.ranking.index import KINDS_REMEMBERED, GraphIndex

NEW_EACH_TIME = ("exclude", "offset")
PLAIN = (str, int, type(None))


def kind_of(options: Options) -> Hashable | None:
    """Return None unless they are plain values, which mean the same whenever they are equal."""
    kind = []
    for name, value in options.items():
        if name in NEW_EACH_TIME:
            continue
        if type(value) in (list, tuple) and all(type(one) is str for one in value):
            value = tuple(value)
        elif type(value) not in PLAIN:
            return None
        kind.append((name, value))
    return tuple(kind)


class Expected:
    def __init__(self, index: GraphIndex, name_of: Callable[[Person], str]) -> None:
        self._index, self._name_of = index, name_of
        self.requests: dict[Hashable, SuggestRequest] = {}
        self._ready: dict[Hashable, AtOnce] = {}

    def suggest(self, person: Person, limit: int, options: Options) -> list[Suggestion] | None:
        ready, offset = self._ready.get(kind_of(options)), options.get("offset", 0)
        if not (ready and type(limit) is type(offset) is int and limit > 0 and offset >= 0):
            return None
        exclude = options.get("exclude", ())
        if type(exclude) in (str, int, UUID):
            exclude = (exclude,)
        elif type(exclude) not in (list, tuple, set, frozenset):
            return None
        return ready.suggest([*map(self._name_of, (person, *exclude))], limit, offset)

    def add(self, options: Options, checked: Callable[[SuggestRequest], SuggestRequest]) -> None:
        if (kind := kind_of(options)) is None or kind in self.requests:
            return
        if not (options.get("exclude_pairs") or options.get("exclude_relationship")):
            lasting = {name: v for name, v in options.items() if name not in NEW_EACH_TIME}
            self.prepare(
                kind, checked(SuggestRequest.of(1, True, **cast(SuggestKeywords, lasting)))
            )

    def prepare(self, kind: Hashable, request: SuggestRequest) -> None:
        """Derive all that such a request needs of the graph."""
        index, names = self._index, self._index.snapshot.name_table
        latest = [*self.requests.items()][1 - KINDS_REMEMBERED :]
        ready = {known: one for known, _ in latest if (one := self._ready.get(known))}
        if index.size:
            with suppress(Outdated):  # nobody has so many mutual friends, so it is filled too
                short = replace(request, min_mutual=MAX_COUNT)
                suggestions_in(index, 0, short, index.excluding(request))
        if names and request.rank != LEARNED and request.ranking.fused is not None:
            ready[kind] = AtOnce(index, names, request)
        self.requests, self._ready = dict([*latest, (kind, request)]), ready
