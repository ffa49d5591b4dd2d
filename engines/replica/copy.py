"""A stored graph in memory, which knows what has been edited since it was made."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from graphfriends.engines.engine import Values
from graphfriends.engines.expected import Expected
from graphfriends.engines.memory import MemoryEngine
from graphfriends.engines.recent import is_large
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NOBODY, Ids
from graphfriends.model.errors import BadInput
from graphfriends.model.learned import Model
from graphfriends.model.names import Person
from graphfriends.model.rankings import LEARNED
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.ranking.edited import LIST, PERSON, UNTOLD, Outdated, steps_read
from graphfriends.ranking.pairs import Pair, Ties
from graphfriends.store.following import Edit


class Copy(MemoryEngine):
    """It raises `Outdated` for whatever the database might answer otherwise."""

    def __init__(
        self, snapshot: Snapshot, model: str | None, name_of: Callable[[Person], str], foreign: int
    ) -> None:
        super().__init__(snapshot)
        self.index, self.model = self._held_index, model
        self.expected = Expected(self.index, name_of)
        self.foreign = foreign  # the ledger's count, for as long as nobody else has written
        self.current_at = -math.inf  # when it was last known to lack only the edits that it notes
        self.is_withdrawn = False
        self._newcomers: set[str] = set()
        self._gains: Counter[str] = Counter()

    def prepare_like(self, earlier: Copy | None) -> None:
        """So that no question waits for what is derived from the graph."""
        self.expected.add({}, self._checked)
        for kind, request in earlier.expected.requests.items() if earlier else ():
            is_for_old_model = request.rank == LEARNED and earlier and earlier.model != self.model
            if kind not in self.expected.requests and not is_for_old_model:
                with suppress(BadInput):  # as when the graph has lost what a model learned from
                    self.expected.prepare(kind, request)

    def note(self, edit: Edit) -> None:
        edited, id_of = self.index.edited, self._held.numbered(edit.names)
        self._newcomers |= set(edit.names) - id_of.keys()
        for name, other in permutations(edit.names, 2):
            self._gains[other] += 1
            if name in id_of:
                edited.enter(id_of[name], id_of.get(other, NOBODY), self._gains[other])
        for person in id_of.values() if len(edit.names) == 1 else ():
            edited.mark(PERSON | LIST | UNTOLD, person)
            edited.mark(LIST | UNTOLD, self._held.friends.list_of(person))

    def known(self, names: list[str]) -> list[str]:
        return self._held.names_of(self._unedited(PERSON, names))

    def friends(self, name: str) -> list[str]:
        self._unedited(LIST, [name])
        return super().friends(name)

    def common(self, names: list[str]) -> list[str]:
        self._unedited(LIST, names)
        return super().common(names)

    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        self._unedited(PERSON, names)
        return super()._attributes(names, attributes)

    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties:
        self._unedited(LIST, list({name for pair in pairs for name in pair}))
        for person in self._held.known_ids({person for person, _ in pairs}).tolist():
            self.index.edited.refuse_near(self._held.friends, person, 1)
        return super()._ties(pairs, with_degrees)

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        if request.exclude_relationship:
            raise Outdated
        steps = 1 if request.network else steps_read(request.ranking)  # a network checks the rest
        self.index.edited.refuse_near(self._held.friends, self._id_of(name), steps)
        if not (request.fill and self.index.edited.is_anyone[0]):
            return super()._suggest(name, request, exclude)
        # Those on earlier pages count too: without one of them, this page would be another.
        whole = replace(request, limit=request.most_rows, offset=0)
        found = super()._suggest(name, whole, exclude)
        strangers = [one.name for one in found if not one.mutual]
        if not is_large(self.index) and (strangers or len(found) < whole.limit):
            raise Outdated  # any edit can change the order of filling, which is exact at this size
        self._unedited(PERSON, strangers)
        return found[request.offset :]

    def _own_model(self) -> Model:
        if self.model is None:
            raise Outdated
        return Model.from_json(self.model, "The stored model")

    def _unknown(self, name: str) -> Exception:
        return Outdated()  # another process may have added them a moment ago

    def _unedited(self, flag: int, names: list[str]) -> Ids:
        """Number those who are known."""
        people = self._held.known_ids(names)
        if not self._newcomers.isdisjoint(names):
            raise Outdated
        self.index.edited.refuse(flag, people)
        return people
