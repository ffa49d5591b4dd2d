"""A graph that was opened before a fork, as under `gunicorn --preload`."""

import os
import re
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import platformdirs
import pytest
import requests
from helpers import FRIENDS, write_pairs

CACHE = platformdirs.user_cache_path()
FORKING = """
import os, signal, sys, traceback
import neo4j, polars as pl, pytest
from graphfriends import *
FRIENDS = sys.argv[1]
def in_child(work):
    if not (pid := os.fork()):
        signal.alarm(60)
        try:
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    assert os.waitpid(pid, 0)[1] == 0
"""
APPLICATION = """
import json, os
from graphfriends import FriendGraph, UnknownPerson
graph = {opening}
graph.suggest("me0", fill="popular")
def app(environ, start_response):
    try:
        name = environ["QUERY_STRING"]
        body = graph.friends(name) + [one.name for one in graph.suggest(name, 1, fill="popular")]
    except UnknownPerson as error:
        body = error.near[0]
    start_response("200 OK", [("Worker", str(os.getpid()))])
    return [json.dumps(body).encode()]
"""


def in_new_process(code, env=None):
    command = [sys.executable, "-c", FORKING + textwrap.dedent(code), FRIENDS]
    done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("opening", ["FriendGraph.open()", "FriendGraph.from_files('pairs.txt')"])
def test_under_gunicorn_everyone_gets_their_own_answer(server, graph, tmp_path, opening):
    pairs = [(f"me{n}", f"friend{n}") for n in range(40)]
    pairs += [(f"friend{n}", f"other{n}") for n in range(40)]
    graph.load(write_pairs(tmp_path / "pairs.txt", pairs))
    (tmp_path / "site_app.py").write_text(APPLICATION.format(opening=opening))
    command = [sys.executable, "-m", "gunicorn", "--preload", "-w", "3", "-b", "127.0.0.1:0"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | server.env | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(CACHE)}
    with subprocess.Popen([*command, "site_app:app"], env=environment, **options) as web:
        try:
            url = next(filter(None, map(re.compile(r"http://\S+").search, web.stderr)))[0]
            names = [f"me{n}" for n in range(40)] * 8 + ["Me7"] * 8
            with ThreadPoolExecutor(8) as pool:
                replies = list(
                    pool.map(lambda name: requests.get(f"{url}?{name}", timeout=30), names)
                )
        finally:
            web.terminate()
    expected = [[f"friend{n}", f"other{n}"] for n in range(40)] * 8 + ["me7"] * 8
    assert [reply.json() for reply in replies] == expected
    assert len({reply.headers["Worker"] for reply in replies}) > 1


@pytest.mark.parametrize("where", ["a URI", "the private server"])
def test_a_child_leaves_its_parent_alone(server, private_server, graph, where):
    code = """
        graph = FriendGraph.open()
        graph.add("a", "b")
        def connections():
            import psutil
            sockets = psutil.Process().net_connections()
            return {one.laddr for one in sockets if one.status == "ESTABLISHED"}
        before = connections()
        def child():
            assert graph.friends("a") == ["b"] and connections() > before
            graph.close()
        in_child(child)
        in_child(graph.close)
        assert graph.friends("b") == ["a"] and connections() == before
        graph.forget("a"), graph.forget("b")
    """
    in_new_process(code, server.env if where == "a URI" else None)


def test_a_driver_of_your_own_is_refused_in_a_child(server, graph):
    code = """
        auth = "neo4j", os.environ["NEO4J_PASSWORD"]
        driver = neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth)
        graph = FriendGraph.open(driver=driver)
        graph.add("a", "b")
        in_child(lambda: pytest.raises(BadUsage, graph.friends, "a").match("forked"))
        assert graph.friends("a") == ["b"]
    """
    in_new_process(code, server.env)


def test_questions_about_a_person_work_in_a_child_and_the_rest_says_why_not():
    in_new_process("""
        graph = FriendGraph.from_files(FRIENDS, [("hub", -n) for n in range(1, 200_000)])
        def child():
            assert len(graph.friends("hub")) == len(graph.suggest(-1, 0)) + 1 == 199_999
            assert graph.common("Lily", "LiLei") == ["Tim"]
            pytest.raises(UnknownPerson, graph.suggest, "Lilly").match("Lily")
            for options in (
                {"exclude": ["HanMeimei", *range(300)], "rank": "jaccard"},
                {"exclude_pairs": [("HanMeimei", "Lily"), *((n, "Tom") for n in range(300))]},
                {"exclude_pairs": {"Lily": ["HanMeimei"]}, "fill": "popular"},
            ):
                assert [one.name for one in graph.suggest("Lily", 1, **options)] == ["LiLei"]
            for job in (graph.suggest_all, graph.common_all, graph.export, graph.evaluate):
                pytest.raises(BadUsage, job).match("forked")
            pytest.raises(BadUsage, graph.suggest, "Lily", exclude_pairs=FRIENDS).match("forked")
        in_child(child)
    """)


def test_polars_is_refused_only_where_it_would_hang():
    in_new_process("""
        from graphfriends import FriendGraph
        in_child(lambda: FriendGraph.from_files(FRIENDS).suggest_all())
        pl.DataFrame({"n": range(1000)}).sort("n", descending=True)
        in_child(lambda: pytest.raises(BadUsage, FriendGraph.from_files, FRIENDS).match("forked"))
    """)
