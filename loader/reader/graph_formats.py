"""The formats that networkx reads, and those that are only recognised."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

lazy import networkx as nx

from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.frames import from_frames
from graphfriends.loader.reader.json_shapes import records_frame
from graphfriends.loader.reader.options import InputOptions
from graphfriends.model.errors import BadInput

_READ = {
    "GraphML": r"\s*<[\s\S]{0,3000}?(?<=<)graphml\b",
    "GEXF": r"\s*<[\s\S]{0,3000}?(?<=<)gexf\b",
    "GML": r"(\s*(#|Creator\s|Version\s).*\n){0,20}\s*graph\s*\[",
    "Pajek": r"(\s*(%|\*network).*\n){0,20}\s*\*vertices\s",
}
_REFUSED = {
    "XML or HTML": r"\s*<(\?xml|!doctype|html|table)",
    "a Graphviz DOT file": r"\s*(strict\s+)?(di)?graph\s*(\w*|\".*\")\s*\{",
    "an SQL dump": r"(.*\n){0,200}?\s*(insert\s+into\s|create\s+table\s|copy\s.*from stdin)",
    "a SQLite database": r"SQLite format 3",
    "a GDF file": r"\s*nodedef>",
    "a UCINET DL file": r"\s*dl\s+n\s*=",
    "a Cypher script": r"\s*(:begin\s+)?(create|merge)\s*\(",
    "a DIMACS file": r"(c( .*)?\r?\n){0,200}p (edge|col|sp) \d+ \d+",
    "a Trivial Graph Format file": r"(\d+ [^\d\s].*\n)+#\s*\n\d+ \d+",
    "a list of Prolog facts": r"(\s*%.*\n){0,20}\s*\w+\([^()\n]*\)\.\s",
    "one LinkedIn account's download": r"(.*\n){0,5}First Name,Last Name,.*Connected On",
    "a multiline adjacency list": r"(#.*\n){0,9}\S+ \d+\r?\n\S+ \{",
}


def graph_format(label: str, opening: str) -> str | None:
    """Name the format of a text that is neither delimited nor JSON, or refuse it."""
    for name, pattern in (_READ | _REFUSED).items():
        if re.match(pattern, opening, re.IGNORECASE):
            if name in _READ:
                return name
            raise BadInput(f"{label} is {name}, which is not read. Save its friendships as CSV.")
    return None


def from_graph_format(
    label: str, format: str, text: str, options: InputOptions, folders: Mapping[str, str]
) -> Document:
    try:
        graph = _parsed(format, text)
    except Exception as error:  # these readers share no root error
        raise BadInput(f"{label} cannot be read as {format}: {error!s:.200}") from error
    name_of = _names(graph)
    records = [{"source": name} for name in name_of.values()]
    # An edge's attributes may say that it is no friendship. Its own id says nothing.
    edges = [
        {"source": name_of[one], "target": name_of[other]}
        | {k: v for k, v in fields.items() if k not in ("id", "source", "target")}
        for one, other, fields in graph.edges(data=True)
    ]
    frame = records_frame(label, edges + records or [{"source": None, "target": None}])
    return replace(from_frames(label, [frame], options, folders, first_row=None), has_roles=True)


def _parsed(format: str, text: str) -> Any:
    if format == "GML":
        # Otherwise a friendship that is there twice is an error.
        text = re.sub(r"(?m)^\s*multigraph\s+\d", "", text)
        return nx.parse_gml(
            re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None
        )
    if format == "Pajek":
        lines = [line.strip() for line in text.splitlines() if line.strip()[:1] not in "%"]
        # networkx takes any other section for more pairs.
        for section in (line.split()[0] for line in lines if line[0] == "*"):
            if section.lower() not in ("*network", "*vertices", "*edges", "*arcs", "*matrix"):
                raise BadInput(f"{section} is not read. Save it with *Edges or *Arcs.")
        return nx.parse_pajek(lines)
    read = nx.read_graphml if format == "GraphML" else nx.read_gexf
    return read(io.BytesIO(re.sub(r"^\s*<\?xml.*?\?>", "", text).encode()))


def _names(graph: Any) -> dict[Any, str]:
    """Ids that only number the nodes give way to labels, if everyone has one of their own."""
    are_serial = all(re.fullmatch(r"n?\d{1,9}(\.0)?", str(node)) for node in graph)
    for key in ("name", "label") if are_serial else ():
        labels = {
            node: str(label) for node, label in graph.nodes(data=key) if label not in (None, "")
        }
        if len(set(labels.values())) == len(graph):
            return labels
    return {node: str(node) for node in graph}
