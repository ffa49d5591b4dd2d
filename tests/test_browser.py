"""Neo4j Browser on the private server, in headless Chromium."""

from urllib.parse import parse_qs, urlsplit

import neo4j
from helpers import AWKWARD_NAMES, FRIENDS, run

from graphfriends import FriendGraph


def test_the_ready_query_finds_any_name(graph, cypher):
    names = [*AWKWARD_NAMES, "\\\\u0027", "\\&", "x'}) DETACH DELETE me //"]
    graph.load([(name, "anchor") for name in names])
    for name in names:
        (query,) = parse_qs(urlsplit(graph.browser_url(name)).query)["arg"]
        assert not set(query) & set("&#+%")
        assert cypher(query)[0][0]["name"] == name


def test_two_people(graph, cypher):
    def drawn(*names):
        (query,) = parse_qs(urlsplit(graph.browser_url(*names)).query)["arg"]
        ((*_, paths),) = cypher(query)
        return {person["name"] for path in paths for person in path.nodes}

    graph.load(FRIENDS, [("$other", "$name")])
    assert drawn("Lily", "Tom") == {"Lily", "Tom", "Kate"}
    assert len(drawn("Tom", "LiLei")) == 4
    assert drawn("$other", "$name") == {"$other", "$name"}
    assert drawn("Tom", "$name") == set()


def test_signing_in_and_drawing(private_server, chromium):
    name = '李 & "Al" O\'Neil #1 + 100%'
    pairs = [
        tuple(line.replace("Lily", name).split("\t")) for line in FRIENDS.read_text().splitlines()
    ]
    with FriendGraph.open() as graph:
        graph.clear()
        graph.load(pairs)
    done = run("browser", name)
    assert "graphfriends server password" in done.stderr
    assert private_server.password not in done.stdout + done.stderr

    page, outside = chromium.new_page(viewport={"width": 1200, "height": 900}), []
    # The security policy stops a request before it gets this far.
    page.route(
        lambda url: urlsplit(url).hostname != "127.0.0.1",
        lambda route: outside.append(route.abort()),
    )
    page.goto(done.stdout.strip())
    page.get_by_test_id("password").fill(private_server.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").nth(7).wait_for()
    page.get_by_text("their friend (5)").wait_for()
    drawn = page.locator("g.node").evaluate_all(
        """all => all.map(node => [
            node.__data__.propertyMap.name, node.querySelector('.b-outline').getAttribute('fill')
        ])"""
    )
    by_color = {frozenset(who for who, own in drawn if own == color) for _, color in drawn}
    friends = {"Lucy", "Tom", "Tim", "Jim", "Kate"}
    assert by_color == set(map(frozenset, [{name}, friends, {"HanMeimei", "LiLei"}]))
    assert outside == []
    with neo4j.GraphDatabase.driver(
        private_server.uri, auth=("neo4j", private_server.password)
    ) as it:
        assert it.execute_query("MATCH (p:Person) RETURN DISTINCT labels(p)").records == [
            (["Person"],)
        ]
