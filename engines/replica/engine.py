"""Answers from the copy where that is exact and fresh enough, and otherwise in Cypher."""

import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from graphfriends.engines.cypher import CypherEngine
from graphfriends.engines.engine import Options, Values
from graphfriends.engines.recent import is_large
from graphfriends.engines.replica.copy import Copy
from graphfriends.engines.replica.follower import Follower
from graphfriends.model.errors import BadInput, BadUsage
from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.hints import Hints
from graphfriends.model.learned import Model
from graphfriends.model.names import Person
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Health, Score, Suggestion
from graphfriends.native.forks import PerProcess
from graphfriends.ranking.edited import Outdated
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pairs import Pair
from graphfriends.store.following import Edit, Source
from graphfriends.store.popular import REMEMBERED_SECONDS
from graphfriends.store.stored_graph import StoredGraph


class ReplicaEngine(CypherEngine):
    def __init__(self, stored: StoredGraph, max_lag: float) -> None:
        if not (isinstance(max_lag, int | float) and 0 < max_lag < math.inf):
            raise BadUsage("max_lag must be a number of seconds above 0.")
        super().__init__(stored)
        self._exclusion_check = ExclusionCheck(self)
        self._database_answers = 0
        self._follower = Follower(Source(stored), max_lag, stored.name_of)
        self._pid = os.getpid()
        self._warned = PerProcess(_warn_of_fork)
        try:
            self._follower.start()
        except BaseException:
            self._follower.close()
            raise

    def close(self) -> None:
        self._follower.close()
        super().close()

    def health(self) -> Health:
        if self._is_forked():
            return super().health()
        follower = self._follower
        copy, is_reached = follower.latest, follower.reaches_database()
        return Health(
            is_reached,
            "memory" if follower.current() else "database" if is_reached else "nowhere",
            round(time.monotonic() - copy.current_at, 3) if copy else None,
            follower.whole_reads,
            self._database_answers,
        )

    def changing(
        self, *people: Person, reaches_others: bool = False
    ) -> AbstractContextManager[None]:
        if self._is_forked():
            return nullcontext()
        if not people:
            return self._follower.rewriting()
        return self._follower.editing(Edit(list(map(self.name_of, people)), reaches_others))

    def suggest_at_once(
        self, person: Person, limit: int, options: Options
    ) -> list[Suggestion] | None:
        copy = self._current()
        return copy.expected.suggest(person, limit, options) if copy else None

    def expect(self, options: Options) -> None:
        if copy := self._current():
            with suppress(BadInput):  # Cypher gave the answer, and will give the next
                copy.expected.add(options, self._checked)

    def known(self, names: list[str]) -> list[str]:
        return self._answer(lambda copy: copy.known(names), self._stored.known, names)

    def scan(self, hints: Hints, people: int) -> list[str]:
        return self._stored.scan(hints, people)

    def require(self, names: list[str]) -> None:
        self._answer(lambda copy: copy.require(names), super().require, names)

    def friends(self, name: str) -> list[str]:
        return self._answer(lambda copy: copy.friends(name), super().friends, name)

    def common(self, names: list[str]) -> list[str]:
        return self._answer(lambda copy: copy.common(names), super().common, names)

    def score(self, pairs: Sequence[Pair], request: SuggestRequest) -> list[Score]:
        return self._answer(lambda copy: copy.score(pairs, request), super().score, pairs, request)

    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        asked = names, attributes
        return self._answer(lambda copy: copy._attributes(*asked), super()._attributes, *asked)

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        asked = name, request, exclude
        return self._answer(lambda copy: copy._suggest(*asked), super()._suggest, *asked)

    def _own_model(self) -> Model:
        return self._answer(Copy._own_model, super()._own_model)

    def _index_to_fill_from(self, request: SuggestRequest) -> GraphIndex | None:
        """Without the copy, each edit would have the graph scanned again for the next fill."""
        copy = None if self._is_forked() else self._follower.latest
        if copy and not is_large(copy.index):
            return self._recent.index(request)
        if copy and time.monotonic() < copy.current_at + REMEMBERED_SECONDS:
            return copy.index
        return super()._index_to_fill_from(request)

    def _answer[Answer](
        self, from_copy: Callable[[Copy], Answer], in_cypher: Callable[..., Answer], *asked: object
    ) -> Answer:
        if copy := self._current():
            with suppress(Outdated, BadInput):  # the database has the last word on an error, too
                return from_copy(copy)
        self._database_answers += 1
        return in_cypher(*asked)

    def _current(self) -> Copy | None:
        return None if self._is_forked() else self._follower.current()

    def _is_forked(self) -> bool:
        """A fork has neither the follower's threads nor those of polars."""
        return os.getpid() != self._pid and self._warned.get()


def _warn_of_fork() -> bool:
    logging.getLogger("graphfriends").warning(
        "This replica was opened before a fork, so Cypher answers. Open it after the fork."
    )
    return True
