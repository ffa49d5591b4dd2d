"""A snapshot as the CSV files that Neo4j's importer reads."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import polars as pl

from graphfriends.formats.frames import as_series
from graphfriends.graph.attribute import Attribute
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, Mask
from graphfriends.model.attributes import OUR_ATTRIBUTES
from graphfriends.model.table import NULL
from graphfriends.store.forgotten import Hashes
from graphfriends.store.ownership import DATED_LABEL, FORGOTTEN_LABEL, MARK_LABEL, OWNED

Tables = dict[str, pl.DataFrame]  # by label, or by type

_TYPES = {
    str: "string",
    int: "long",
    float: "double",
    bool: "boolean",
    date: "date",
    datetime: "datetime",
}
# Other characters mean something in the importer's header, or in its lists.
_is_plain_title = re.compile(r"\w([\w -]*\w)?").fullmatch


def importable(snapshot: Snapshot) -> tuple[Snapshot, Mask]:
    """A column has one type and a plain title. Return what fits that, and who has anything else."""
    attributes, has_more = {}, np.zeros(len(snapshot.names), bool)
    for name, attribute in snapshot.attributes.items():
        types = Counter(map(type, attribute.values))
        if types and _is_plain_title(name):
            attributes[name] = (
                attribute if len(types) == 1 else _only(attribute, types.most_common(1)[0][0])
            )
            has_more |= (attribute.codes != NULL) & (attributes[name].codes == NULL)
        else:
            has_more |= attribute.codes != NULL
    return replace(snapshot, attributes=attributes), has_more


def _only(attribute: Attribute, kind: type) -> Attribute:
    kept = Attribute.of(value if type(value) is kind else None for value in attribute.values)
    return Attribute(kept.values, np.append(kept.codes, np.int32(NULL))[attribute.codes])


def node_tables(snapshot: Snapshot, hashes: Hashes, mark: dict[str, object]) -> Tables:
    tables = {"Person": _people(snapshot), MARK_LABEL: pl.DataFrame([mark])}
    if snapshot.dated_count:
        tables[DATED_LABEL] = pl.DataFrame({":IGNORE": [0]})
    if hashes:
        tables[FORGOTTEN_LABEL] = pl.DataFrame(sorted(hashes), ["salt", "hash"], orient="row")
    first = 0
    for label, table in tables.items():
        tables[label], first = table.with_row_index(":ID", first), first + len(table)
    return tables


def _people(snapshot: Snapshot) -> pl.DataFrame:
    columns, listed = [snapshot.names.alias("name")], []
    for name, attribute in snapshot.attributes.items():
        codes = pl.Series(attribute.codes).replace(NULL, None)
        title = f"{name}:{_TYPES[type(attribute.values[0])]}"
        columns.append(as_series(attribute.values).gather(codes).alias(title))
        listed.append(pl.when(pl.lit(codes.is_not_null())).then(pl.lit(name)))
    if listed:
        ours = pl.select(pl.concat_str(listed, separator=";", ignore_nulls=True)).to_series()
        columns.append(ours.replace("", None).alias(f"{OUR_ATTRIBUTES}:string[]"))
    return pl.DataFrame(columns)


def relationship_tables(snapshot: Snapshot) -> Tables:
    def ends(links: Links) -> pl.DataFrame:
        return pl.DataFrame({":START_ID": links.starts, ":END_ID": links.ends})

    tables = {"FRIEND": ends(Links(snapshot.low, snapshot.high))}
    if snapshot.since is not None:
        since = (pl.Series(snapshot.since).replace(NO_DATE, None) * 1000).cast(pl.Datetime("ms"))
        tables["FRIEND"].insert_column(2, since.alias("since:datetime"))
    for type, links in snapshot.links.items():
        mark = {"graphfriends:boolean": True} if type in OWNED.marked_links else {}
        tables[type] = ends(links).with_columns(**mark)
    return {type: table for type, table in tables.items() if len(table)}
