"""What `FriendGraph` asks of a graph, wherever it is kept. An engine only answers.

Each has its own way with a question about a person. The whole-graph jobs are the same for all:
they run on a snapshot, and import polars and the kernels only then.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

lazy import polars as pl

from graphfriends.formats.progress import progress
from graphfriends.model.attribute_check import AttributeCheck, Attributes
from graphfriends.model.attributes import DISPLAY_NAME, FRIENDS_VISIBLE, RULES, Value, as_text
from graphfriends.model.errors import BadInput, BadUsage
from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.hints import Directory
from graphfriends.model.learned import Model, Network
from graphfriends.model.links import LINK_TYPES, TYPE_OF
from graphfriends.model.names import Person
from graphfriends.model.rankings import LEARNED
from graphfriends.model.requests import (
    CommonRequest,
    EvaluateRequest,
    Parts,
    PeopleRequest,
    SuggestRequest,
)
from graphfriends.model.results import Evaluation, Health, Score, Stats, Suggestion
from graphfriends.model.table import Table
from graphfriends.model.words import counted
from graphfriends.ranking.pairs import Pair, Ties, classic_scores, scored_pairs
lazy from graphfriends.graph.export import export_table
lazy from graphfriends.graph.snapshot import Snapshot
lazy from graphfriends.loader.reader.excluded import read_excluded
lazy from graphfriends.ranking.answers import scores_in
lazy from graphfriends.ranking.common import common_table
lazy from graphfriends.ranking.evaluate import evaluate, train
lazy from graphfriends.ranking.index import GraphIndex
lazy from graphfriends.ranking.people import people_table
lazy from graphfriends.ranking.pipeline import Ranker
lazy from graphfriends.ranking.size import stats

Values = dict[str, Value | None]
Options = Mapping[str, Any]  # `SuggestKeywords`, as a caller gave them


class Engine(ABC):
    def __init__(self, directory: Directory, attributes: Attributes) -> None:
        self._exclusion_check = ExclusionCheck(directory)
        self._attribute_check = AttributeCheck(attributes)

    def suggest_at_once(
        self, person: Person, limit: int, options: Options
    ) -> list[Suggestion] | None:
        """Answer only if that takes microseconds: no waiting, and nothing to prepare."""
        return None

    def expect(self, options: Options) -> None:
        """These options were sound. Prepare to answer more like them at once."""
        return

    def changing(
        self, *people: Person, reaches_others: bool = False
    ) -> AbstractContextManager[None]:
        """This stands around each write: to a pair, to one person, or with nobody to anything."""
        return nullcontext()

    def close(self) -> None:
        return None

    @abstractmethod
    def health(self) -> Health: ...

    @abstractmethod
    def name_of(self, person: Person) -> str: ...

    @abstractmethod
    def require(self, names: list[str]) -> None:
        """Raise for the first who is unknown."""

    @abstractmethod
    def friends(self, name: str) -> list[str]:
        """Return all of them, private or not."""

    @abstractmethod
    def common(self, names: list[str]) -> list[str]:
        """Return the friends that all of them have, and who are not private."""

    @abstractmethod
    def path(self, name: str, other: str) -> list[str]:
        """Return the shortest chain with its two ends, or nothing."""

    @abstractmethod
    def _friendships_among(self, names: list[str]) -> Iterable[Pair]:
        """In either direction or both, and but for those of the private."""

    @abstractmethod
    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        """Leave out those who are unknown."""

    @abstractmethod
    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties: ...

    @abstractmethod
    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        """`exclude` stands for the request's `exclude` and `exclude_pairs`."""

    @abstractmethod
    def _own_model(self) -> Model:
        """Return the model for a request that brings none."""

    @abstractmethod
    def _check_relationships(self, request: SuggestRequest) -> None: ...

    @abstractmethod
    def _compared_attributes(self) -> list[str]:
        """Return all that anyone has."""

    @abstractmethod
    def _snapshot(self, parts: Parts, settled: bool = True) -> Snapshot:
        """`settled` means that no load is part of the way through it."""

    def attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        stored = self._attribute_check.stored_names(attributes)
        found = self._attributes(names, list(stored.values()))
        if unknown := [name for name in names if name not in found]:
            self.require(unknown)
        return {
            name: {a: found[name][stored[a]] for a in stored} for name in names if name in found
        }

    def display_names(self, names: list[str]) -> dict[str, str]:
        found = self._attributes(names, [DISPLAY_NAME])
        shown = {name: as_text(values[DISPLAY_NAME] or name) for name, values in found.items()}
        return {name: text for name, text in shown.items() if text != name}

    def friendships_among(self, names: list[str]) -> list[Pair]:
        """Each once, in the order of `names`, and but for those of the private."""
        place = {name: number for number, name in enumerate(names)}
        ends = {(*sorted((place[a], place[b])),) for a, b in self._friendships_among(names)}
        return [(names[a], names[b]) for a, b in sorted(ends)]

    def score(self, pairs: Sequence[Pair], request: SuggestRequest) -> list[Score]:
        request = self._checked(request)
        network, ranking = request.network, request.ranking
        ties = self._ties(list(dict.fromkeys(pairs)), not (network or ranking.is_count))
        if not network:
            return scored_pairs(pairs, ties, classic_scores(ties, ranking))
        known = [(person, other) for person, other in ties.between if person != other]
        return scored_pairs(pairs, ties, self._learned_scores(known, network))

    def suggest(
        self, people: Iterable[Person], request: SuggestRequest
    ) -> dict[str, list[Suggestion]]:
        request = self._checked(request)
        names, pairs = self._exclusions(request)

        def excluded_for(name: str) -> list[str]:
            return names + [other for some in pairs for other in some.friends_of(name)]

        askers = dict.fromkeys(map(self.name_of, people))
        return {name: self._suggest(name, request, excluded_for(name)) for name in askers}

    def suggest_all(self, request: SuggestRequest) -> Table:
        request = self._checked(request)
        names, pairs = self._exclusions(request)
        compared = self._compared_attributes() if request.fill == "similar" else []
        links = {*LINK_TYPES, *request.exclude_relationship}
        parts = Parts(links, {*RULES, *request.attributes, *compared})
        index = self._index_for(request.network, parts)
        snapshot = index.snapshot
        apart = [snapshot.links[type] for type in request.exclude_relationship]
        apart += map(snapshot.links_from, pairs)
        ids = snapshot.ids_of(pl.Series(names, dtype=pl.String))
        excluded = index.excluding(request, ids, [*apart, *(links.reversed() for links in apart)])
        return Ranker(index, request, excluded).table(index.everyone())

    def common_all(self, request: CommonRequest) -> Table:
        return common_table(self._index(Parts(attributes=[FRIENDS_VISIBLE])), request)

    def people(self, request: PeopleRequest, choice: SuggestRequest) -> Table:
        choice = self._attribute_check.checked(choice)
        return people_table(self._index(Parts(attributes=choice.attributes)), request, choice)

    def snapshot(self, attributes: Sequence[str] | None = None) -> Snapshot:
        """Return everyone with these attributes or, by default, with all and the dates."""
        if attributes is None:
            return self._snapshot(Parts(attributes=self._compared_attributes(), dates=True))
        return self._snapshot(Parts(attributes=attributes))

    def export(self) -> Table:
        snapshot = self._snapshot(Parts(LINK_TYPES, RULES, dates=True))
        links = {kind: snapshot.links.get(type) for kind, type in TYPE_OF.items()}
        counts = {kind[:-1]: len(some.starts) for kind, some in links.items() if some}
        left_out = [counted(count, what) for what, count in counts.items() if count]
        if any(snapshot.attribute(rule).values for rule in RULES):
            left_out.append("who may be shown")
        if left_out:
            logging.getLogger("graphfriends").warning(
                f"An export is no backup: it leaves out {', '.join(left_out)}."
            )
        return export_table(snapshot)

    def stats(self) -> Stats:
        return stats(self._index(Parts(), settled=False))

    def evaluate(self, request: EvaluateRequest) -> list[Evaluation]:
        snapshot, request = self._to_learn_from(request, dates=request.split == "time")
        with progress("Evaluating"):
            return evaluate(snapshot, request)

    def train(self, request: EvaluateRequest) -> tuple[Model, list[Evaluation]]:
        snapshot, request = self._to_learn_from(request, dates=True)
        with progress("Learning a ranking"):
            return train(snapshot, request)

    def _to_learn_from(
        self, request: EvaluateRequest, dates: bool
    ) -> tuple[Snapshot, EvaluateRequest]:
        attributes = sorted({*self._attribute_check.stored_names(request.attributes).values()})
        if rules := [name for name in attributes if name in RULES]:
            raise BadUsage(f"{rules[0]} says who may be shown, so no ranking learns from it.")
        snapshot = self._snapshot(Parts(attributes=attributes, dates=dates))
        if empty := [name for name in attributes if not snapshot.attribute(name).values]:
            raise BadInput(f"Nobody has the attribute {empty[0]!r}, so it cannot be learned from.")
        return snapshot, replace(request, attributes=tuple(attributes))

    def _checked(self, request: SuggestRequest) -> SuggestRequest:
        request = self._attribute_check.checked(request)
        needs_model = request.rank == LEARNED and not request.model
        return replace(request, model=self._own_model()) if needs_model else request

    def _learned_scores(self, pairs: list[Pair], network: Network) -> dict[Pair, float]:
        return scores_in(self._scoring_index(network), pairs, network)

    def _scoring_index(self, network: Network) -> GraphIndex:
        return self._index_for(network, Parts(attributes=[FRIENDS_VISIBLE]), settled=False)

    def _index_for(self, network: Network | None, parts: Parts, settled: bool = True) -> GraphIndex:
        """Add to the parts what a network needs."""
        if not network:
            return self._index(parts, settled)
        attributes = {*parts.attributes, *network.inputs.attributes}
        parts = replace(parts, attributes=attributes, dates=bool(network.inputs.recent_hours))
        return self._index(parts, settled).fit_for(network.inputs)

    def _index(self, parts: Parts, settled: bool = True) -> GraphIndex:
        return GraphIndex(self._snapshot(parts, settled))

    def _exclusions(self, request: SuggestRequest) -> tuple[list[str], list[Snapshot]]:
        """Return the people and the lists of pairs to exclude, all checked."""
        self._check_relationships(request)
        names = list(map(self.name_of, request.exclude))
        self._exclusion_check.people(names)
        if not request.exclude_pairs:
            return names, []
        return names, [read_excluded(one, self._exclusion_check) for one in request.exclude_pairs]
