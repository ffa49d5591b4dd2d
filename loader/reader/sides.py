"""Where a friendship that only one side lists may be a follow or a request."""

from collections.abc import Sequence

from graphfriends.loader.reader.dialect import Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.options import InputOptions
from graphfriends.model.errors import AmbiguousInput
from graphfriends.model.words import counted


def sides_matter(document: Document, dialect: Dialect, options: InputOptions) -> bool:
    """Lists, headless text and SNAP's or KONECT's downloads keep such rows, as the original jobs
    did. In a table with a header, the user may have to choose."""
    is_table = dialect.has_header_row or (document.titles is not None and not document.has_roles)
    is_pairs = dialect.layout == "pairs" and document.exploded is None and not dialect.is_matrix
    is_open = options.holds == "friendships" and not (options.one_sided or dialect.is_export)
    return is_table and is_open and (is_pairs or _speaks_of_followers(dialect))


def refuse_one_sided(label: str, tables: Sequence[Dialect], one_sided: int, two_sided: int) -> None:
    are_follows = any(map(_speaks_of_followers, tables))
    if tables and one_sided and (are_follows or two_sided > one_sided):
        raise AmbiguousInput(
            f"{label}: {counted(one_sided, 'pair')} listed by one side only, and {two_sided:,} by "
            f"both. The first kind may be {'follows' if are_follows else 'requests'}.",
            "Choose with --one-sided keep or --one-sided drop.",
        )


def _speaks_of_followers(dialect: Dialect) -> bool:
    titles = map(dialect.column_name, (dialect.person, *dialect.friends))
    return any("follow" in title.lower() for title in titles)
