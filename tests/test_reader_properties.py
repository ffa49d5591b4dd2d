"""Random graphs, written in every dialect and read back."""

import csv
import io
import random
from contextlib import suppress

import networkx as nx
import polars as pl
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
    assert content(
        FriendGraph.from_files(tmp_path / "graph.csv", one_sided="keep", missing="")
    ) == same(pairs)


TITLES = [("user_id", "friend_id"), ("Source", "Target"), ("hero1", "hero2"), ("person", "friend")]


@examples(120)
@given(
    pair_lists(),
    st.sampled_from(TITLES),
    st.sampled_from(["frame", "parquet", "jsonl", "lists"]),
    st.fixed_dictionaries(
        {},
        optional={
            "layout": st.sampled_from(["pairs", "lists"]),
            "header": st.booleans(),
            "columns": st.just([1, 2]),
            "encoding": st.just("utf-8"),
        },
    ),
)
def test_a_typed_table_reads_back_exactly(tmp_path, pairs, titles, form, options):
    source = frame = pl.DataFrame(pairs, titles, orient="row")
    if form == "lists":
        source = frame.group_by(titles[0], maintain_order=True).agg(friends=titles[1])
    elif form != "frame":
        source = tmp_path / f"table.{form}"
        (frame.write_parquet if form == "parquet" else frame.write_ndjson)(source)
    try:
        graph = FriendGraph.from_files(source, one_sided="keep", **options)
    except BadInput as error:  # a word such as NA may be nobody, and a tiny table may mix kinds
        assert "--missing" in error.advice or (len(pairs) < 6 and "--columns" in error.advice)
        graph = FriendGraph.from_files(
            source, one_sided="keep", missing="", **options | {"columns": [1, 2]}
        )
    assert content(graph) == same(pairs)


@st.composite
def tables_with_decoys(draw):
    rng = random.Random(draw(st.integers(0, 2**32)))
    size = rng.choice([4, 8, 30, 200])
    naming = rng.choice([str, "u{:x}k".format, lambda n: str(n + 5000), "{0}@example.org".format])
    pairs = [rng.sample(range(1, size + 1), 2) for _ in range(rng.randint(3, 2 * size))]
    first_names = {n: rng.choice(["Ann", "Bob", "Cy", "Di", "Ed"]) for n in range(size + 1)}
    known = rng.random() < 0.6
    decoys = {
        rng.choice(["id", "friendship_id", "row"]): range(1, len(pairs) + 1),
        rng.choice(["count", "weight", "messages"]): [rng.randint(1, 9) for _ in pairs],
        "since": [f"2026-01-{rng.randint(10, 28)}" for _ in pairs],
        "user_name": [first_names[one] for one, _ in pairs],
        "friend_name": [first_names[other] for _, other in pairs],
        "is_close": [rng.randint(0, 1) for _ in pairs],
    }
    people = rng.choice([("user_id", "friend_id"), ("source", "target"), ("id1", "id2")])
    columns = [(title, [naming(pair[side]) for pair in pairs]) for side, title in enumerate(people)]
    columns += rng.sample(list(decoys.items()), rng.randint(1, 4))
    rng.shuffle(columns)
    unknown = iter(["kolom", "sarake", "oszlop", "stolpec", "veerg", "zutabe"])
    frame = pl.DataFrame(
        {t if known and rng.random() < 0.9 else next(unknown): list(c) for t, c in columns}
    )
    return frame, [tuple(map(naming, pair)) for pair in pairs]


@examples(300)
@given(tables_with_decoys(), st.sampled_from(["csv", "frame"]))
def test_decoy_columns_are_never_taken_for_people(tmp_path, table, form):
    frame, pairs = table
    frame.write_csv(tmp_path / "table.csv")
    with suppress(AmbiguousInput):
        source = frame if form == "frame" else tmp_path / "table.csv"
        assert content(FriendGraph.from_files(source, one_sided="keep")) == same(pairs)


PIECES = [*'ab12 \t\n\n\r,;:|"#%[]{}-><', "，", "\u3000", "name", "friends", "status", " # ", '""']


@examples(200)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from([None, "pairs", "lists"]))
def test_any_text_gives_clean_names_or_a_clear_error(tmp_path, pieces, layout):
    (tmp_path / "noise").write_bytes("".join(pieces).encode())
    with suppress(BadInput):
        _, people = content(FriendGraph.from_files(tmp_path / "noise", layout=layout))
        assert all(name and name == name.strip() for name in people)
