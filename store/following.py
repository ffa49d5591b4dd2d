"""What a replica reads: all of a graph, and then what its own edits have changed."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from graphfriends.cypher import scanning, writing
from graphfriends.model.attributes import OUR_ATTRIBUTES
from graphfriends.model.errors import Forbidden
from graphfriends.model.links import LINK_TYPES
from graphfriends.model.requests import Parts
from graphfriends.store.ownership import EDITS_WRITE, OWNED
from graphfriends.store.settled import commits_have_ended
from graphfriends.store.stored_graph import StoredGraph
lazy from graphfriends.graph.patching import Patch, Relationship
lazy from graphfriends.graph.snapshot import Snapshot
lazy from graphfriends.store.reading import read_snapshot


@dataclass(eq=False)
class Edit:
    """It changes what stands between two people, or else one person."""

    names: list[str]
    reaches_others: bool = False  # all of that person's relationships, too
    has_ended: bool = False


class Source:
    def __init__(self, stored: StoredGraph) -> None:
        self._stored = stored
        # The timeout is meant for questions, and a large graph's scans take longer.
        self.database = stored.statements.database.without_timeout()
        self._statements = replace(stored.statements, database=self.database)

    def prepare_for_edits(self) -> None:
        """Otherwise the first edit of each kind would look like someone else's too."""
        if self._stored.is_ours:
            with suppress(Forbidden):
                writing.name_tokens(self._statements, EDITS_WRITE.labels, EDITS_WRITE.links)
                writing.name_attributes(self._statements, EDITS_WRITE.properties)

    def everything(self) -> tuple[Snapshot, str | None] | None:
        """Return the graph and its model, or None if an earlier commit does not show yet."""
        statements = self._statements
        if not commits_have_ended(statements):
            return None
        properties = scanning.attribute_names(statements, only_ours=False)
        attributes = set(properties) - {statements.schema.key, OUR_ATTRIBUTES}
        snapshot = read_snapshot(statements, Parts(LINK_TYPES, attributes, dates=True))
        return snapshot, scanning.model(statements) if self._stored.is_ours else None

    def after(self, edits: Collection[Edit]) -> Patch:
        """Reading back needs no rule of what each edit does, and no order among them."""
        names = list({name for edit in edits for name in edit.names})
        pairs = list({(edit.names[0], edit.names[1]) for edit in edits if len(edit.names) == 2})
        around = list({edit.names[0] for edit in edits if edit.reaches_others})
        found, relationships = scanning.edited(self._statements, names, pairs, around)
        attributes = {
            name: {key: value for key, value in values.items() if key not in OWNED.properties}
            for name, values in found.items()
        }
        people = {name: attributes.get(name) for name in names}
        return Patch(people, pairs, around, list(map(Relationship._make, relationships)))
