"""What a picture holds, and how it behaves in headless Chromium."""

import os
import random
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest
from helpers import AWKWARD_NAMES, FRIENDS, ROOT, run

from graphfriends import BadInput, BadUsage, FriendGraph, UnknownPerson
from graphfriends.picture.colors import NO_VALUE, OTHER, coloring

PEOPLE = ROOT / "examples" / "people.csv"
SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["</script><img src=x onerror=alert(1)>", "]]>&amp;{0}{{ 7*7 }}", "\uffff", "W" * 300]
EXAMPLE = FriendGraph.from_files(FRIENDS)


def drawn(picture):
    """Return each person's role, and the lines."""
    sheet = ElementTree.fromstring(picture.svg)
    people = {one.get("data-number"): one for one in sheet.iterfind(".//*[@data-number]")}
    name_of = {number: one.findtext(f"{SVG}title") for number, one in people.items()}
    lines = (line.get("data-ends").split() for line in sheet.iterfind(".//*[@data-ends]"))
    roles = {name_of[number]: one.get("class").split()[1] for number, one in people.items()}
    return roles, {frozenset(map(name_of.get, ends)) for ends in lines}


def pairs(text):
    return {frozenset(pair.split("-")) for pair in text.split()}


def with_names(shape):
    rng = random.Random(1)
    parts = ["Anna", "Maximilian", "Wm.", "Ólafur", "李雷", "韩梅梅", "WWW", "Шишкин", "\U0001f600"]
    people = [{"id": n, "name": f"{' '.join(rng.sample(parts, 2))} {n}"} for n in shape]
    return FriendGraph.from_files(shape, people=people)


def test_a_person_with_friends_and_suggestions():
    roles, lines = drawn(EXAMPLE.draw("Lily"))
    friends = dict.fromkeys(EXAMPLE.friends("Lily"), "friend")
    assert roles == friends | {"Lily": "subject", "HanMeimei": "suggestion", "LiLei": "suggestion"}
    assert lines == {frozenset(("Lily", friend)) for friend in friends} | pairs(
        "Kate-Tom Kate-Jim HanMeimei-Kate HanMeimei-Lucy HanMeimei-Tim LiLei-Tim"
    )
    assert "LiLei" not in EXAMPLE.draw("Lily", limit=1).html


def test_two_people():
    assert drawn(EXAMPLE.draw("Lily", "Tom"))[1] == pairs("Lily-Tom Lily-Kate Kate-Tom")
    assert drawn(EXAMPLE.draw("Tom", "LiLei"))[1] == pairs(
        "Tom-Kate Kate-HanMeimei HanMeimei-LiLei"
    )
    apart = FriendGraph.from_files([("a", "b"), ("c", "d")]).draw("a", "c")
    assert (drawn(apart), "No chain" in apart.html) == (
        ({"a": "subject", "c": "subject"}, set()),
        True,
    )


def test_whom_a_private_person_knows_leaves_no_trace():
    def pictures(secret):
        people = [{"id": "Lucy", "friends_visible": False}, {"id": "LiLei", "discoverable": False}]
        graph = FriendGraph.from_files(FRIENDS, [*secret, ("Secret", "Agent")], people=people)
        return [graph.draw(*names).html for names in (["Lily"], ["Lily", "HanMeimei"], [])]

    with_secrets = pictures([("Lucy", "Secret"), ("Lucy", "Tom"), ("Lucy", "Kate")])
    assert with_secrets == pictures([])
    assert not any(word in with_secrets[0] for word in ("LiLei", "Secret", "visible"))
    assert "Lucy" not in with_secrets[1] + with_secrets[2]
    assert "Left out as private: 1 person." in with_secrets[2]


def test_only_display_names_and_the_chosen_attribute_are_in_the_file():
    people = [
        {"id": "a@x", "name": "Ann", "city": "Oslo", "pay": 98765},
        {"id": "b@x", "name": "Bo"},
        {"id": "c@x", "name": "Bo"},
    ]
    graph = FriendGraph.from_files([("a@x", "b@x"), ("b@x", "c@x")], people=people)
    picture = graph.draw(color_by="City")
    assert set(drawn(picture)[0]) == {"Ann", "Bo (b@x)", "Bo (c@x)"}
    assert [word in picture.html for word in ("Oslo", "a@x", "98765")] == [True, False, False]


def test_the_database_gives_the_same_file(graph):
    graph.load(FRIENDS, people=PEOPLE)
    files = FriendGraph.from_files(FRIENDS, people=PEOPLE)
    for names in (["Lily"], ["Lucy"], ["Lily", "Tom"], ["Tom", "LiLei"], []):
        assert graph.draw(*names, color_by="city").html == files.draw(*names, color_by="city").html
    graph.block("Lily", "HanMeimei")
    assert "HanMeimei" not in graph.draw("Lily").html


def test_the_same_input_gives_the_same_file(tmp_path):
    with_names(nx.powerlaw_cluster_graph(60, 2, 0.5, 1)).export(graph := tmp_path / "graph.tsv")
    for names in ([], [0]):
        for seed in "12":
            file, env = tmp_path / f"{seed}.html", {"PYTHONHASHSEED": seed}
            run("draw", *names, "--from", graph, "-o", file, env=env, check=True)
        assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_past_what_can_be_read_it_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr("graphfriends.picture.gathering.MOST_PEOPLE", 20)
    star = [("hub", n) for n in range(3000)] + [("twin", n) for n in range(200)]
    graph = FriendGraph.from_files([*star, (2999, "far")])
    roles, lines = drawn(hub := graph.draw("hub"))
    assert (len(roles), frozenset(("2999", "far")) in lines) == (103, True)
    assert "Left out: 2,900 friends" in hub.left_out[0] and hub.left_out[0] in hub.html
    assert "after the first 30" in graph.draw(5, limit=0).left_out[0]
    assert graph.draw("hub", "twin").left_out == ("Left out: 100 more mutual friends.",)
    assert {"hub", "twin"} < set(drawn(whole := graph.draw())[0])
    assert "Left out: 2,983 people" in whole.svg
    assert "49 people" in FriendGraph.from_files(nx.path_graph(151)).draw(0, 150).left_out[0]


def test_someone_alone_and_a_graph_of_nobody(graph):
    assert drawn(graph.draw()) == ({}, set())
    graph.set_person("Ann")
    assert drawn(graph.draw("Ann")) == ({"Ann": "subject"}, set())
    assert drawn(graph.draw("Ann", color_by="name")) == ({"Ann": "subject"}, set())


def test_colours():
    cities = coloring({str(n): city for n, city in enumerate([*"AABBCCDDEEFFGGH", "a", None])})
    assert cities.of_person["0"] == cities.of_person["15"] != cities.of_person["2"]
    assert cities.legend[-2:] == [(OTHER, "other"), (NO_VALUE, "not given")]
    ages = coloring({str(age): age for age in range(5, 15)})
    assert [words for _, words in ages.legend[::2]] == ["5 to 6", "9 to 10", "13 to 14"]


def test_mistakes(tmp_path):
    for error, names, options in [
        (UnknownPerson, ["Nobody"], {}),
        (BadUsage, ["Lily", "Lily"], {}),
        (BadUsage, [], {"rank": "jaccard"}),
        (BadUsage, ["Lily"], {"output": tmp_path / "lily.png"}),
        (BadInput, ["Lily"], {"color_by": "city"}),
    ]:
        with pytest.raises(error):
            EXAMPLE.draw(*names, **options)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a picture. It must make no request, and cause no error."""
    page, trouble = chromium.new_page(viewport={"width": 1360, "height": 860}), []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: trouble.append(what))

    def show(picture, name="picture.html"):
        picture.save(tmp_path / name)
        page.goto((tmp_path / name).as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def names_in(page, selector):
    return set(page.locator(f"{selector} > title").all_text_contents())


def readable_labels(page):
    boxes = page.locator(".label").evaluate_all("all => all.map(l => l.getBoundingClientRect())")
    boxes = [box for box in boxes if box["width"]]
    for one, other in combinations(boxes, 2):
        sides = ("left", "right"), ("top", "bottom")
        assert not all(max(one[a], other[a]) < min(one[b], other[b]) for a, b in sides)
    return len(boxes)


def test_pointing_at_a_suggestion_lights_its_mutual_friends(show):
    page = show(EXAMPLE.draw("Lily"))
    if screenshot := os.environ.get("PICTURE_SCREENSHOT"):
        page.set_viewport_size({"width": 1040, "height": 560})
        page.screenshot(path=screenshot)
    page.get_by_role("row", name="HanMeimei").hover()
    assert names_in(page, ".lit") == {"HanMeimei", "Kate", "Lucy", "Tim", "Lily"}
    page.locator(".suggestion", has_text="LiLei").locator(".position").hover()
    assert names_in(page, ".lit") == {"LiLei", "Tim", "Lily"}
    assert "through Tim" in page.locator("tr.chosen").inner_text()
    page.locator("h1").hover()
    assert names_in(page, ".lit") == set()


@pytest.mark.parametrize("size", [8, 100, 800])
def test_names_do_not_overlap_and_can_be_found(show, size):
    graph = with_names(nx.powerlaw_cluster_graph(size, 3, 0.5, 1))
    picture = graph.draw()
    assert readable_labels(show(graph.draw(0), "person.svg")) > min(size / 8, 20)
    assert readable_labels(show(picture, "whole.svg")) == size
    page = show(picture)
    assert readable_labels(page) >= min(size, 30)
    name = graph.display_names([size - 1])[str(size - 1)]
    page.get_by_label("Find someone").fill(name.lower().replace("ó", "o"))
    assert len(names_in(page, ".lit") - {name}) == len(graph.friends(size - 1))
    assert readable_labels(page) == size
    mark = page.locator(".person", has_text=name).locator(".mark")
    before = mark.bounding_box()
    assert 0 < before["x"] < 1000 and 0 < before["y"] < 860
    page.mouse.move(before["x"], before["y"])
    page.mouse.wheel(0, -300)
    page.wait_for_timeout(100)
    assert mark.bounding_box()["width"] > 1.3 * before["width"]


def test_names_stay_text(show):
    names = [*HOSTILE, *AWKWARD_NAMES]
    people = [{"id": name, "<b>": name} for name in HOSTILE]
    star = [(names[0], name) for name in names[2:]] + [(names[2], names[1])]
    graph = FriendGraph.from_files(star, people=people)
    for picture in graph.draw(names[0], color_by="<b>", show="<b>"), graph.draw(names[1], names[0]):
        assert set(HOSTILE[:2]) <= set(drawn(picture)[0])
        page = show(picture)
        assert set(HOSTILE[:2]) <= names_in(page, ".person")
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    page.set_content(graph.draw(names[0])._repr_html_())
    assert page.frame_locator("iframe").locator(".person").count() == len(names)
