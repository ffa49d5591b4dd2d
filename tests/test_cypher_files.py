"""Each file runs as it stands, with the parameters in its header."""

import re

import pytest
from helpers import FRIENDS

from graphfriends.cypher.statements import FOLDER, Schema, statement

FILES = sorted(str(file.relative_to(FOLDER))[:-7] for file in FOLDER.glob("*/*.cypher"))


def paste(cypher, file):
    text = (FOLDER / f"{file}.cypher").read_text()
    ((parameters,),) = cypher("RETURN " + re.search(r"^// :param (.*)", text, re.MULTILINE)[1])
    assert set(parameters) == set(re.findall(r"\$(\w+)", text))
    return cypher(text, **parameters)


@pytest.mark.parametrize("file", FILES)
def test_it_runs_when_pasted(graph, cypher, file):
    graph.load(FRIENDS)
    graph.dismiss("Tom", "Jim")
    rows = paste(cypher, file)
    assert rows or file.startswith("write/")


@pytest.mark.parametrize("file", [file for file in FILES if not file.startswith("write/")])
def test_none_of_our_identifiers_survives_a_mapping(file):
    mapped = statement(file, Schema("A", "B", "c"))
    assert not re.search(r":Person|:FRIEND|\.name\b|\{ *name:|'name'", mapped)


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
