"""Keeps to one person a name: by a constraint where there can be one, otherwise by taking turns."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from graphfriends.cypher import asking, scanning, writing
from graphfriends.cypher.statements import Statements, statement
from graphfriends.model.errors import DatabaseError, Forbidden

NAMES_A_LOOK_UP = 10_000


def constrain(statements: Statements) -> bool:
    """Return whether a constraint holds. Neo4j allows none beside someone's plain index."""
    found = [index for index in scanning.indexes(statements) if index.is_on_key(statements.schema)]
    if any(index.type == "RANGE" for index in found):
        return any(index.constraint for index in found)
    try:
        writing.constrain_names(statements)
    except Forbidden as error:
        needed = " ".join(statement("write/constrain_names").split())
        raise DatabaseError(
            f"{error}\nNames need a constraint. Have an administrator run this once: {needed}"
        ) from error
    return True


def refuse_namesakes(statements: Statements, names: Iterable[str]) -> None:
    names = iter(names)
    while some := list(islice(names, NAMES_A_LOOK_UP)):
        for name, count in Counter(asking.known(statements, some)).most_common(1):
            if count > 1:
                raise DatabaseError(
                    f"{count} people are called {name!r} in {statements.database}, so nothing was "
                    "written. A name must belong to one person."
                )
