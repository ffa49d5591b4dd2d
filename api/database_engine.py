"""Answers from Neo4j, in Cypher."""

import logging
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from graphfriends.cypher import asking, scanning
from graphfriends.cypher.asking import Key
from graphfriends.cypher.statements import Statements
from graphfriends.engine import Exclusions
from graphfriends.loader import uniqueness
from graphfriends.model import hints
from graphfriends.model.errors import BadInput, NoGraph, UnknownPerson
from graphfriends.model.misspelling import is_form_of
from graphfriends.model.names import Person, clean_name, name_order, name_text
from graphfriends.model.ranking import Wanted
from graphfriends.model.results import Suggestion
from graphfriends.popular import Popular
from graphfriends.ranking import ranked

if TYPE_CHECKING:
    from graphfriends.engine import Links
    from graphfriends.loader.friendships import Friendships

FIRST_POPULAR = 100

logger = logging.getLogger("graphfriends")


class DatabaseEngine:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self._integer_keys = self._is_constrained = False
        self.popular = Popular(statements)
        self._types_seen: set[str] = set()
        if not statements.schema.is_ours:
            self._inspect_their_graph()

    def name_of(self, person: Person) -> str:
        # Keys that we did not write were never trimmed or normalised.
        return clean_name(person) if self.statements.schema.is_ours else name_text(person)

    def suggest(self, name: str, wanted: Wanted, exclusions: Exclusions) -> list[Suggestion]:
        exclude = exclusions.names_for(name)
        self._note_unused_types(exclusions.types)
        rows = ranked(self.statements, self.key(name), wanted, exclude, exclusions.types)
        if not rows:
            self.require([name])
        scored = wanted.rank != "mutual"
        found = [
            Suggestion(row.name, row.mutual, _in_order(row.via), row.score if scored else None)
            for row in rows
        ]
        if wanted.fill and len(found) < wanted.limit:
            extra = self._strangers(name, wanted.limit - len(found), set(exclude), exclusions.types)
            found += [Suggestion(other, 0, (), 0.0 if scored else None) for other in extra]
        return found

    def common(self, names: list[str]) -> list[str]:
        if len(names) == 1:
            friends = asking.friends(self.statements, self.key(names[0]))
            found, shared = ([], []) if friends is None else (names, friends)
        else:
            found, shared = asking.common(self.statements, list(map(self.key, names)))
        self._refuse_unknown(names, found)
        return sorted(shared, key=name_order)

    def require(self, names: list[str]) -> None:
        self._refuse_unknown(names, self.known(names))

    def known(self, names: list[str]) -> list[str]:
        return asking.known(self.statements, list(map(self.key, names)))

    def scan(self, near: hints.Hints, people: int) -> list[str]:
        return [] if self._integer_keys else asking.similar_names(self.statements, near, people)

    def snapshot(self) -> "Friendships":
        from graphfriends.loader.stored import stored_graph

        graph = stored_graph(self.statements)
        if not len(graph.names):
            logger.warning(self._explain_emptiness())
        return graph

    def settled(self, types: list[str]) -> "tuple[Friendships, dict[str, Links]]":
        from graphfriends.loader.settled import read_settled
        from graphfriends.loader.stored import stored_links

        def read() -> "tuple[Friendships, dict[str, Links]]":
            return self.snapshot(), {type: stored_links(self.statements, type) for type in types}

        self._note_unused_types(set(types) - {"DISMISSED"})
        return read_settled(self.statements, read) if self.statements.schema.is_ours else read()

    def constrain_once(self) -> bool:
        self._is_constrained = self._is_constrained or uniqueness.constrain(self.statements)
        return self._is_constrained

    def close(self) -> None:
        self.statements.database.close()

    def key(self, name: str) -> Key:
        is_integer = self._integer_keys and re.fullmatch(r"0|-?[1-9][0-9]{0,18}", name)
        return int(name) if is_integer and -(2**63) <= int(name) < 2**63 else name

    def _strangers(self, name: str, count: int, exclude: set[str], types: list[str]) -> list[str]:
        depth = FIRST_POPULAR
        while True:
            popular, is_everyone = self.popular.first(depth)
            keys = [self.key(other) for other in popular if other not in exclude]
            found = asking.strangers(self.statements, self.key(name), keys, count, types)
            if len(found) == count or is_everyone:
                return found
            depth *= 8

    def _refuse_unknown(self, names: list[str], found: list[str]) -> None:
        for name in names:
            if name not in found:
                raise self._unknown(name)

    def _unknown(self, name: str) -> UnknownPerson:
        if not scanning.overview(self.statements).people:
            return UnknownPerson(name, advice=self._explain_emptiness())
        return UnknownPerson(name, hints.nearest(name, hints.candidates(self, [name])))

    def _explain_emptiness(self) -> str:
        """Where there are other nodes, the people are probably among them: that is an error."""
        where, label = self.statements.database, self.statements.schema.label
        labels = [found for found in scanning.vocabulary(self.statements).labels if found != label]
        if others := [found for found in labels if found != "GraphfriendsLoad"]:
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
        self._integer_keys = isinstance(found.keys[0], int)
        if not any(index.is_on_key(schema) for index in scanning.indexes(self.statements)):
            logger.warning(
                f"There is no index on {schema.label}.{schema.key}, so each look-up scans every "
                f"{schema.label}. A uniqueness constraint would give it one."
            )

    def _note_unused_types(self, types: Iterable[str]) -> None:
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


def _in_order(names: list[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=name_order))
