"""Neo4j Browser on the private server, in headless Chromium."""

import os
import shutil
from importlib.util import find_spec
from urllib.parse import parse_qs, urlsplit

import pytest
from helpers import AWKWARD_NAMES, FRIENDS, require, run

from graphfriends import FriendGraph

CHROMIUM_FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def test_the_ready_query_finds_any_name(graph, cypher):
    names = [*AWKWARD_NAMES, "\\\\u0027", "\\&", "x'}) DETACH DELETE me //"]
    graph.load([(name, "anchor") for name in names])
    for name in names:
        (query,) = parse_qs(urlsplit(graph.browser_url(name)).query)["arg"]
        assert not set(query) & set("&#+%")
        assert cypher(query)[0][0]["name"] == name


@pytest.mark.parametrize("name", ["Lily", '李 & "Al" O\'Neil #1 + 100%'])
def test_signing_in_and_drawing(private_server, name):
    require(
        find_spec("playwright") and shutil.which("chromium"), "Chromium and the browser-test group"
    )
    from playwright.sync_api import sync_playwright

    pairs = [
        tuple(line.replace("Lily", name).split("\t")) for line in FRIENDS.read_text().splitlines()
    ]
    with FriendGraph.open() as graph:
        graph.clear()
        graph.load(pairs)
    done = run("browser", name)
    assert "graphfriends server password" in done.stderr
    assert private_server.password not in done.stdout + done.stderr

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        outside = []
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
        drawn = page.locator("g.node").evaluate_all(
            "nodes => nodes.map(n => n.__data__.propertyMap.name)"
        )
        if name == "Lily" and (screenshot := os.environ.get("BROWSER_SCREENSHOT")):
            page.wait_for_timeout(3000)
            page.screenshot(path=screenshot, clip={"x": 0, "y": 0, "width": 1200, "height": 612})
    assert set(drawn) == {person for pair in pairs for person in pair}
    assert outside == []
