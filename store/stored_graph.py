"""One graph in a Neo4j, ours or someone's own, for reading."""

import logging
import re
from collections.abc import Iterable

from graphfriends.cypher import asking, marking, scanning
from graphfriends.cypher.asking import Key
from graphfriends.cypher.statements import Statements
from graphfriends.model.attributes import OUR_ATTRIBUTES, Value
from graphfriends.model.errors import BadInput, NoGraph, UnknownPerson
from graphfriends.model.hints import Hints, unknown_person
from graphfriends.model.learned import Model
from graphfriends.model.misspelling import is_form_of
from graphfriends.model.names import clean_name, name_text
from graphfriends.model.requests import Parts
from graphfriends.store.ownership import OTHER_LABELS, OWNED
from graphfriends.store.popular import Popular
lazy from graphfriends.graph.snapshot import Snapshot
lazy from graphfriends.store.reading import read_snapshot
lazy from graphfriends.store.settled import read_settled

logger = logging.getLogger("graphfriends")


class StoredGraph:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.is_ours = statements.schema.is_ours
        # Keys that we did not write were never trimmed or normalised.
        self.name_of = clean_name if self.is_ours else name_text
        self.popular = Popular(statements)
        self.loads = 0  # how often it has been written to in bulk, through this object
        self._has_integer_keys = False
        self._types_seen: set[str] = set()
        if not self.is_ours:
            self._inspect_their_graph()

    def __str__(self) -> str:
        return str(self.statements.database)

    def key(self, name: str) -> Key:
        is_integer = self._has_integer_keys and re.fullmatch(r"0|-?[1-9][0-9]{0,18}", name)
        return int(name) if is_integer and -(2**63) <= int(name) < 2**63 else name

    def known(self, names: list[str]) -> list[str]:
        return asking.known(self.statements, list(map(self.key, names)))

    def scan(self, hints: Hints, people: int) -> list[str]:
        return (
            [] if self._has_integer_keys else asking.similar_names(self.statements, hints, people)
        )

    def attribute_names(self) -> set[str]:
        """Our own graph knows a column that is empty so far, and so needs no scan."""
        if not self.is_ours:
            return set(scanning.attribute_names(self.statements, only_ours=False))
        return set(scanning.tokens(self.statements).keys) - set(OWNED.properties)

    def attributes_in_use(self) -> list[str]:
        names = scanning.attribute_names(self.statements, only_ours=False)
        return [name for name in names if name not in (self.statements.schema.key, OUR_ATTRIBUTES)]

    def values_of(self, attribute: str, people: int, limit: int) -> list[Value]:
        return scanning.values(self.statements, attribute, people, limit)

    def require(self, names: list[str], found: list[str] | None = None) -> None:
        """Raise for the first who is unknown. `found` saves a look-up."""
        found = self.known(names) if found is None else found
        for name in names:
            if name not in found:
                if not scanning.overview(self.statements).people:
                    raise UnknownPerson(name, advice=self._explain_emptiness())
                raise unknown_person(self, name)

    def snapshot(self, parts: Parts, settled: bool) -> Snapshot:
        """`settled` waits for a live load, and refuses after a dead one."""

        def read() -> Snapshot:
            return read_snapshot(self.statements, parts)

        snapshot = read_settled(self.statements, read) if settled and self.is_ours else read()
        if not len(snapshot.names):
            logger.warning(self._explain_emptiness())
        return snapshot

    def model(self) -> Model:
        """It is read at every question, so that a new one serves at once."""
        if (json := scanning.model(self.statements) if self.is_ours else None) is None:
            then = "" if self.is_ours else " --output FILE`, and pass `--model FILE"
            raise BadInput(f"{self} holds no learned ranking. Run `graphfriends train{then}`.")
        return Model.from_json(json, f"The model in {self}")

    def unfinished_loads(self) -> list[str]:
        marks = marking.marks(self.statements) if self.is_ours else []
        return sorted({mark.command for mark in marks if mark.command})

    def check_types(self, types: Iterable[str]) -> None:
        """A mistyped type would exclude nobody, and look like success."""
        if new := set(types) - self._types_seen:
            in_use = scanning.vocabulary(self.statements).types
            for type in sorted(new - set(in_use)):
                if meant := [other for other in sorted(in_use) if is_form_of(type, other)]:
                    raise BadInput(
                        f"No {type} relationship exists, so it would exclude nobody. Did you mean "
                        f"{' or '.join(meant)}?"
                    )
                logger.warning(
                    f"No {type} relationship exists, so it excludes nobody. The types in use are "
                    f"{', '.join(sorted(in_use)) or 'none'}."
                )
            self._types_seen |= new

    def _explain_emptiness(self) -> str:
        """Where there are other nodes, the people are probably among them: that is an error."""
        where, label = self.statements.database, self.statements.schema.label
        labels = [found for found in scanning.vocabulary(self.statements).labels if found != label]
        if others := [found for found in labels if found not in OTHER_LABELS]:
            raise NoGraph(
                f"There is no {label} in {where}. Its labels are {', '.join(sorted(others))}: "
                "choose with --label, --relationship and --key."
            )
        return f"There is no {label} in {where} yet. Add some: graphfriends load FILE."

    def _inspect_their_graph(self) -> None:
        schema, where = self.statements.schema, self.statements.database
        found = scanning.vocabulary(self.statements)
        if not found.properties:
            raise NoGraph(self._explain_emptiness())
        if not found.keys:
            raise NoGraph(
                f"No {schema.label} in {where} has a property {schema.key}. Choose with --key "
                f"from: {', '.join(sorted(found.properties[0]))}."
            )
        if schema.relationship not in found.types:
            raise NoGraph(
                f"There is no {schema.relationship} relationship in {where}. Choose with "
                f"--relationship from: {', '.join(sorted(found.types)) or 'none'}."
            )
        self._has_integer_keys = isinstance(found.keys[0], int)
        if not any(index.is_on_key(schema) for index in scanning.indexes(self.statements)):
            logger.warning(
                f"There is no index on {schema.label}.{schema.key}, so each look-up scans every "
                f"{schema.label}. A uniqueness constraint would give it one."
            )
