"""Each file runs as it stands, with the parameters in its header."""

import re

import pytest
from helpers import FRIENDS

from graphfriends.cypher.statements import FOLDER, Schema, statement

FILES = sorted(str(file.relative_to(FOLDER))[:-7] for file in FOLDER.glob("*/*.cypher"))


def paste(cypher, file, **instead):
    text = (FOLDER / f"{file}.cypher").read_text()
    ((parameters,),) = cypher("RETURN " + re.search(r"^// :param (.*)", text, re.MULTILINE)[1])
    assert set(parameters) == set(re.findall(r"\$(\w+)", text))
    return cypher(text, **parameters | instead)


# What each write's sample parameters need, beside the example graph.
BEFORE_WRITING = {
    "add_friendships": "UNWIND ['Ann', 'Bob', 'Cy'] AS name CREATE (:Person {name: name})",
    "constrain_names": "DROP CONSTRAINT graphfriends_person_name",
    "drop_forgotten": "CREATE (:GraphfriendsForgotten {hash: 'b2'})",
    "end_requests": "MATCH (a)-[:FRIEND]->(b) CREATE (a)-[:REQUESTED {graphfriends: true}]->(b)",
    "remove_people": "CREATE (:Person {name: 'Ann'})",
    "remove_links": "MATCH (a {name: 'Lily'}), (b {name: 'LiLei'}) CREATE (a)-[:DISMISSED]->(b)",
    **dict.fromkeys(
        ("date_friendships", "forget", "remove_friendships", "unlink_people"),
        "CREATE (:Person {name: 'Ann'})-[:FRIEND]->(:Person {name: 'Bob'})",
    ),
    **dict.fromkeys(
        ("advise_loads", "expire_loads", "renew_load", "unmark_load"),
        "CREATE (:GraphfriendsLoad {run: 'a1', beat: 0})",
    ),
}
STATE = """MATCH (n) RETURN labels(n), properties(n), [(n)-[r]->() | [type(r), properties(r)]]
    ORDER BY elementId(n)"""
SCHEMA = "SHOW CONSTRAINTS YIELD name", "CALL db.propertyKeys()"
UNSEEN = ("write/lock_people", "write/name_tokens")  # no query shows what these change
WRITES = [file for file in FILES if file.startswith("write/") and file not in UNSEEN]


@pytest.mark.parametrize("file", [file for file in FILES if file not in WRITES])
def test_a_read_finds_something_when_pasted(graph, cypher, file):
    graph.load(FRIENDS)
    graph.dismiss("Tom", "Jim")
    if file == "scan/unclear_rules":
        cypher("CREATE (:Person {name: 'Ann', discoverable: 'maybe'})")
    assert paste(cypher, file)


@pytest.mark.parametrize("file", WRITES)
def test_a_write_changes_something_when_pasted(graph, cypher, file):
    graph.load(FRIENDS)
    cypher(BEFORE_WRITING.get(file.removeprefix("write/"), "RETURN 1"))
    ids = {}
    if file == "write/add_friendships":  # no sample can know them
        id_of = dict(cypher("MATCH (p:Person) RETURN p.name, id(p)"))
        ids = {"ids": [id_of["Ann"]], "friendIds": [id_of["Bob"], id_of["Cy"]]}
    before = list(map(cypher, (STATE, *SCHEMA)))
    paste(cypher, file, **ids)
    assert list(map(cypher, (STATE, *SCHEMA))) != before


def test_only_a_person_has_their_name_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr("graphfriends.cypher.statements.FOLDER", tmp_path)
    text = "MATCH (me:Person {name: $name}), (home:Town {name: 'x'}) RETURN me.name, home.name"
    (tmp_path / "towns.cypher").write_text(text)
    assert statement("towns", Schema(key="id")) == (
        "MATCH (me:Person {`id`: $name}), (home:Town {name: 'x'}) RETURN me.`id`, home.name"
    )


@pytest.mark.parametrize(
    "file", [f for f in FILES if not f.startswith(("write/", "scan/anything"))]
)
def test_none_of_our_identifiers_survives_a_mapping(file):
    mapped = statement(file, Schema("A", "B", "c"))
    assert not re.search(r":Person|:FRIEND|\.name\b|\{ *name:|'name'", mapped)


def test_no_walk_can_be_planned_as_a_scan_of_everyone():
    """While the index's statistics are those of an empty graph, Neo4j serves this condition by a
    scan for each friend. `toString(friend.name)` keeps it from that."""
    tempting = [file for file in FILES if re.search(r"\.name IS NOT NULL", statement(file))]
    assert tempting == ["scan/vocabulary"]


def test_what_the_exploring_queries_find(graph, cypher):
    graph.load(FRIENDS)

    def names(value):
        if isinstance(value, list | tuple):
            return set().union(*map(names, value))
        return {
            node["name"] for node in getattr(value, "nodes", [value]) if hasattr(node, "labels")
        }

    circle = {"Lily", "Lucy", "Tom", "Tim", "Jim", "Kate"}
    assert names(paste(cypher, "explore/circle")) == circle
    assert names(paste(cypher, "explore/suggestions_picture")) == circle | {"HanMeimei", "LiLei"}
    assert names(paste(cypher, "explore/mutual_friends_picture")) == {
        "Lily",
        "HanMeimei",
        "Kate",
        "Lucy",
        "Tim",
    }
    assert names(paste(cypher, "explore/shortest_chain")) in (
        {"Tom", "Lily", "Tim", "LiLei"},
        {"Tom", "Kate", "HanMeimei", "LiLei"},
    )
    assert paste(cypher, "explore/best_connected")[:3] == [
        ("Lily", 5),
        ("HanMeimei", 4),
        ("Kate", 4),
    ]
