"""The address that opens Neo4j Browser on a graph."""

import re
import textwrap
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from graphfriends.cypher.statements import statement
from graphfriends.model.names import Person
from graphfriends.store.stored_graph import StoredGraph

# Where a server serves Browser unless it was set up otherwise; Aura serves it on the secure one.
HTTP_PORT, HTTPS_PORT = 7474, 7473


def browser_url(stored: StoredGraph, people: Sequence[Person]) -> str:
    database = stored.statements.database
    uri, page = database.connection.addresses()
    parts = urlsplit(uri)
    if page is None:
        host = parts.netloc.rpartition(":")[0] if parts.port else parts.netloc
        secure = "+s" in parts.scheme
        page = (
            f"https://{host}:{HTTPS_PORT}/browser/"
            if secure
            else f"http://{host}:{HTTP_PORT}/browser/"
        )
    user = database.connection.user
    fields = {"dbms": f"{parts.scheme}://{user}@{parts.netloc}", "db": database.name}
    if people:
        query = _picture_of(stored, list(dict.fromkeys(map(stored.name_of, people))))
        # Browser decodes the address before it splits it, so these would cut the query short.
        fields |= {"cmd": "edit", "arg": re.sub("[&#+%]", _as_escape, query.strip())}
    return (
        page
        + "?"
        + "&".join(f"{key}={quote(value, ':/@')}" for key, value in fields.items() if value)
    )


def _picture_of(stored: StoredGraph, names: list[str]) -> str:
    stored.require(names)
    file = "mutual_friends_picture" if names[1:] else "suggestions_picture"
    query = statement(f"explore/{file}", stored.statements.schema)
    if stored.is_ours and stored.statements.database.home:  # elsewhere, the user may only read
        before, _, rest = statement("explore/roles").partition("\n")
        query = before + "\n" + textwrap.indent(query, "  ") + rest[rest.index("\n}") + 1 :]
    keys = dict(zip(("name", "other"), map(stored.key, names), strict=False))
    return re.sub(r"(?<=: )\$(name|other)(?=\}\)\n)", lambda found: _literal(keys[found[1]]), query)


def _as_escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _literal(key: str | int) -> str:
    """Browser cannot be handed parameters, so a name is written into the query."""
    if isinstance(key, int):
        return str(key)
    # Cypher reads \u escapes before it reads strings, so a name's own must be taken apart.
    pieces = re.split(r"(?<=\\)(?=[uU])", key)
    quoted = (re.sub(r"[\\']", r"\\\g<0>", piece) for piece in pieces)
    spelled = (re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029]", _as_escape, piece) for piece in quoted)
    return "'" + "' || '".join(spelled) + "'"
