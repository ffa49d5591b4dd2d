"""An exclusion works or fails. It never excludes nobody in silence."""

import re
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest
from helpers import FRIEND_LISTS, FRIENDS, run

from graphfriends import BadInput, BadUsage, FriendGraph, GraphFriendsError, UnknownPerson
from graphfriends.loader.reader import excluded
from graphfriends.model.misspelling import is_misspelling

OTHERS = [("Zoë", "007"), ("user17", "王小明")]


@pytest.fixture(params=["files", "database"])
def either(request):
    if request.param == "files":
        return FriendGraph.from_files(FRIENDS, FRIEND_LISTS, OTHERS)
    graph = request.getfixturevalue("graph")
    graph.load(FRIENDS, FRIEND_LISTS, OTHERS)
    return graph


@pytest.fixture(scope="module")
def example():
    return FriendGraph.from_files(FRIENDS)


def names(graph, **options):
    return [one.name for one in graph.suggest("Lily", **options)]


def test_a_misspelling_is_refused(either):
    slips = {
        "HanMeimie": "HanMeimei",
        "hanmeimei": "HanMeimei",
        "Han Meimei": "HanMeimei",
        "'LiLei'": "LiLei",
        "LiLei,Nobody": "LiLei",
        "Zoe": "Zoë",
        "300.0": "300",
        "7": "007",
    }
    for typed, meant in slips.items():
        for options in ({"exclude": ["Tom", typed]}, {"exclude_pairs": [("Lily", typed)]}):
            for ask in (lambda **given: names(either, **given), either.suggest_all):
                with pytest.raises(UnknownPerson) as raised:
                    ask(**options)
                assert (raised.value.name, raised.value.near) == (typed, (meant,))
    with pytest.raises(UnknownPerson, match="not a file"):
        names(either, exclude="blocked.txt")


def test_people_who_have_left_are_no_mistake(either):
    left = ["Kim", "Margaret", 301, "user18", "王小红", "Meimei"]
    assert names(either, exclude=left) == names(either, exclude_pairs=[(1, 2)]) == names(either)
    assert names(either, exclude_pairs={"Lily": [*left, "LiLei"]}) == ["HanMeimei"]
    assert names(either, exclude=["LiLei", "Lilei"]) == ["HanMeimei"]
    with pytest.raises(UnknownPerson):
        names(either, exclude=["Lilei"])


@pytest.mark.parametrize(
    ("typed", "word", "is_slip"),
    [
        ("Tmo", "Tom", True),
        ("Cate", "Kate", True),
        ("Al", "Ali", True),
        ("Bo", "B", False),
        ("-1", "1", False),
        ("a12", "a21", False),
        ("!", "?", False),
        ("민수", "민소", False),
    ],
)
def test_what_counts_as_a_misspelling(typed, word, is_slip):
    assert is_misspelling(typed, word) == is_slip


def test_a_file_that_matches_nobody_is_refused(either, tmp_path, monkeypatch):
    file = tmp_path / "blocks.csv"
    for text in ("u200,u600\n", "8,9\n", "".join(f"100,{n}\n" for n in range(10))):
        file.write_text("user,blocked\n" + text)
        with pytest.raises(GraphFriendsError, match=r"blocks\.csv"):
            either.suggest(200, exclude_pairs=[FRIENDS, file])
    file.write_text("user,blocked\n200.0,600.0\n")  # as pandas writes ids beside a null
    assert [one.name for one in either.suggest(200, exclude_pairs=file)] == ["500"]
    monkeypatch.setattr(excluded, "PAIRS_A_BLOCK", 4)
    file.write_text("".join(f"100,{n}\n" for n in range(10)) + "600,200\n")
    assert [one.name for one in either.suggest(200, exclude_pairs=file)] == ["500"]


@pytest.mark.parametrize("again", ["-", "/dev/stdin"])
def test_standard_input_cannot_be_read_twice(again):
    done = run("suggest", "a", "--from", "-", "--exclude-pairs", again, stdin="a,b\nb,c\n")
    assert (done.returncode, done.stdout, "a second time" in done.stderr) == (2, "", True)


@pytest.mark.parametrize("as_iterator", [iter, lambda values: (value for value in values)])
@pytest.mark.parametrize(
    ("option", "values"), [("exclude", ["LiLei"]), ("exclude_pairs", [("Lily", "LiLei")])]
)
def test_an_iterator_works_once_and_then_fails(example, as_iterator, option, values):
    given = {option: as_iterator(values)}
    assert names(example, **given) == ["HanMeimei"]
    for _ in range(3):
        assert names(example, **{option: as_iterator([])}) == ["HanMeimei", "LiLei"]
    with pytest.raises(BadUsage, match="used up"):
        names(example, **given)


def test_tables_as_exclusions(example):
    one, two = {"blocked": ["LiLei"]}, {"user_id": ["Lily"], "friend_id": ["LiLei"]}
    frames = [
        pl.DataFrame,
        dict,
        *([__import__("pandas").DataFrame] if find_spec("pandas") else []),
    ]
    for table in frames:
        assert names(example, exclude=table(one)) == ["HanMeimei"]
        assert names(example, exclude_pairs=table(two)) == ["HanMeimei"]
        with pytest.raises(BadUsage, match="one column"):
            names(example, exclude=table(two))
    assert names(example, exclude=np.array(["LiLei"])) == ["HanMeimei"]
    assert names(example, exclude={"LiLei": "rude"}) == ["HanMeimei"]
    with pytest.raises(BadInput, match="would exclude nobody"):
        names(example, exclude_pairs={"who": ["Lily"], "whom": ["LiLei"]})
    assert FriendGraph.from_files(two).export().rows() == [("LiLei", "Lily")]


@pytest.mark.parametrize("typed", ["blocked", "BLOKED", "BLOCKS", "BLOCK", ":BLOCKED"])
def test_a_slip_of_a_relationship_type(graph, cypher, typed):
    graph.load(FRIENDS)
    cypher("MATCH (a {name: 'Lily'}), (b {name: 'LiLei'}) CREATE (a)-[:BLOCKED]->(b)")
    for ask in (lambda **given: names(graph, **given), graph.suggest_all) * 2:
        with pytest.raises(BadInput, match="Did you mean BLOCKED"):
            ask(exclude_relationship=typed)


@pytest.mark.parametrize(
    "data",
    [
        b"name,pet\nAnn,Bob\n",
        b"Ann,Bob,Cy\nDi,Ed,Flo\n",
        b"Ann,Bob Ray\nCy,Di Fox\n",
        b"Id,Label\n1,Ann\n2,Bob\n",
        b"source,target\nLi, Al,Bo\n",
        b"Lily\nTom\n",
        b"Zo\xeb,Tom\n",
        b"a\0,\0b\0",
    ],
)
def test_no_option_is_advised_that_it_does_not_take(example, tmp_path, data):
    (tmp_path / "blocks").write_bytes(data)
    with pytest.raises(BadInput, match="person,friend") as raised:
        example.suggest("Lily", exclude_pairs=tmp_path / "blocks")
    assert not re.search(r"--\w", str(raised.value))
