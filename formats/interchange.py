"""A snapshot for other tools: as a networkx graph, and through that as GraphML."""

import re
from datetime import UTC, date, datetime
from typing import Any, BinaryIO

import networkx as nx
import numpy as np

from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE
from graphfriends.model.attributes import DISPLAY_NAME, Value, as_text
from graphfriends.model.errors import BadUsage

# networkx builds the whole document in memory, and Gephi gives up well before this.
MOST_IN_GRAPHML = 3_000_000
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_networkx(snapshot: Snapshot) -> nx.Graph:
    graph, names = nx.Graph(), np.array(snapshot.names.to_list(), object)
    graph.add_nodes_from(names)
    for key, attribute in sorted(snapshot.attributes.items()):
        values = zip(names, attribute.at(np.arange(len(names))), strict=True)
        nx.set_node_attributes(graph, {name: v for name, v in values if v is not None}, key)
    columns = [names[snapshot.low], names[snapshot.high]]
    dates = [] if snapshot.since is None else [map(_dated, snapshot.since.tolist())]
    graph.add_edges_from(zip(*columns, *dates, strict=True))
    return graph


def _dated(seconds: int) -> dict[str, datetime]:
    return {} if seconds == NO_DATE else {"since": datetime.fromtimestamp(seconds, UTC)}


def write_graphml(snapshot: Snapshot, file: BinaryIO) -> None:
    if len(snapshot.names) + len(snapshot) > MOST_IN_GRAPHML:
        raise BadUsage(
            f"GraphML takes up to {MOST_IN_GRAPHML:,} people and friendships. Use .csv, which "
            "Gephi reads too."
        )
    graph = as_networkx(snapshot)
    for name, fields in graph.nodes(data=True):
        if "label" in fields:
            fields["their_label"] = fields["label"]
        fields["label"] = fields.get(DISPLAY_NAME, name)  # what Gephi shows
        fields |= {key: _for_xml(value) for key, value in fields.items()}
        for text in name, *fields:
            _for_xml(text)
    for *_, fields in graph.edges(data=True):
        fields |= {key: as_text(value) for key, value in fields.items()}
    nx.write_graphml_xml(graph, file, prettyprint=False, infer_numeric_types=True)


def _for_xml(value: Value) -> Any:
    if isinstance(value, str) and _NOT_IN_XML.search(value):
        raise BadUsage(f"GraphML cannot hold the control character in {value!r:.60}. Use .csv.")
    return as_text(value) if isinstance(value, date) else value
