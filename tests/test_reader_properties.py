"""Random graphs, written in every dialect and read back."""

import csv
import io
from contextlib import suppress

import networkx as nx
import pytest
from helpers import content, examples, pair_lists, same
from hypothesis import given
from hypothesis import strategies as st

from graphfriends import AmbiguousInput, BadInput, FriendGraph

NAMINGS = ["{}", "user{}", "Mary{0} Lee{0}", "李{}雷"]
SEPARATORS = ["\t", ",", ", ", ";", "|", ":", " -> ", "，", "：", " ", "    "]
LIST_SEPARATORS = [
    *(
        (first, rest)
        for first in ("\t", ": ", " -> ", "：")
        for rest in (",", ", ", " ", ";", "、")
    ),
    *((" ", " "), (",", ","), ("\t", "\t"), (",", " "), (";", ",")),
]


@st.composite
def written_graphs(draw):
    size = draw(st.integers(4, 30))
    shape = nx.gnm_random_graph(
        size, draw(st.integers(size, 3 * size)), seed=draw(st.integers(0, 999))
    )
    naming = draw(st.sampled_from(NAMINGS))
    shape = nx.relabel_nodes(shape, naming.format)

    def usable(separators):
        return st.sampled_from(
            [
                s
                for s in separators
                if " " not in naming or " " not in list(s if isinstance(s, tuple) else [s])
            ]
        )

    header, layout = draw(st.booleans()), draw(st.sampled_from(["pairs", "lists"]))
    if layout == "pairs":
        separator = draw(usable(SEPARATORS))
        extra = draw(st.sampled_from([[], ["0.5"], ["3"], ["2026-01-05"]]))
        rows = [[*pair, *extra] for pair in draw(st.permutations(list(shape.edges)))]
        titles = ["Source", "Target", "Weight"][: 2 + len(extra)]
        lines = [separator.join(row) for row in [titles] * header + rows]
        shape = nx.Graph(shape.edges)
    else:
        first, rest = draw(usable(LIST_SEPARATORS))
        lines = [person + first + rest.join(shape[person]) for person in shape]
        lines = [f"user{first}friends"] * header + lines
    lines = ["# my graph"] * draw(st.booleans()) + lines + [""] * draw(st.integers(0, 2))
    text = draw(st.sampled_from(["\n", "\r\n", "\r"])).join(lines)
    return shape, layout, text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@examples(250)
@given(written_graphs())
def test_a_graph_is_never_misread(tmp_path, written):
    shape, layout, data = written
    file = tmp_path / "graph.txt"
    file.write_bytes(data)
    try:
        graph = FriendGraph.from_files(file)
    except AmbiguousInput:
        assert len(shape) < 8  # only a tiny file can lack the evidence
        graph = FriendGraph.from_files(file, layout=layout)
    assert content(graph) == same(shape.edges, shape)


@pytest.mark.parametrize("extension", ["tsv", "csv", "json", "jsonl", "parquet"])
@examples(40)
@given(pairs=pair_lists())
def test_an_export_reads_back(tmp_path, extension, pairs):
    file = tmp_path / f"graph.{extension}"
    FriendGraph.from_files(pairs).export(file)
    assert content(FriendGraph.from_files(file)) == same(pairs)


@examples(100)
@given(pair_lists(), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes(tmp_path, pairs, separator):
    pairs = [pair for pair in pairs if not {"'=x"} & set(pair)]  # that apostrophe is a guard
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
        [("Source", "Target"), *pairs]
    )
    (tmp_path / "graph.csv").write_bytes(text.getvalue().encode())
    assert content(FriendGraph.from_files(tmp_path / "graph.csv")) == same(pairs)


PIECES = [*'ab12 \t\n\n\r,;:|"#%[]{}-><', "，", "\u3000", "name", "friends", "status", " # ", '""']


@examples(200)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from([None, "pairs", "lists"]))
def test_any_text_gives_clean_names_or_a_clear_error(tmp_path, pieces, layout):
    (tmp_path / "noise").write_bytes("".join(pieces).encode())
    with suppress(BadInput):
        _, people = content(FriendGraph.from_files(tmp_path / "noise", layout=layout))
        assert all(name and name == name.strip() for name in people)
