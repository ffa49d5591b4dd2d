"""`graphfriends serve`, as its callers meet it."""

import os
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
import reference
import requests
from helpers import (
    AWKWARD_NAMES,
    COMMAND,
    FRIENDS,
    ROOT,
    kill_server,
    random_pairs,
    run,
    wait_until,
    write_pairs,
)
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families
from proxy import Proxy

from graphfriends import FriendGraph
from graphfriends.service.routes import ROUTES

TOKEN = "a token for the tests"
PEOPLE = ROOT / "examples" / "people.csv"
MAX_LAG = 0.5


class Service(NamedTuple):
    process: subprocess.Popen
    address: str
    log: os.PathLike

    def call(self, method, path, token=TOKEN, body=None, headers=None, **parameters):
        headers = {"Authorization": f"Bearer {token}"} | (headers or {})
        url = self.address + path
        return requests.request(method, url, params=parameters, data=body, headers=headers)

    def ok(self, method, path, **parameters):
        response = self.call(method, path, **parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def suggested(self, person, **options):
        return [one["name"] for one in self.ok("GET", "/suggestions", person=person, **options)]

    def health(self):
        return self.call("GET", "/health").json()

    def await_memory(self):
        wait_until(lambda: self.health()["answers_from"] == "memory")

    def raw(self, request):
        place = urlsplit(self.address)
        with socket.create_connection((place.hostname, place.port), 20) as link:
            link.sendall(request)
            return link.makefile("rb").read()


@contextmanager
def serving(folder, *options, env=None):
    environment = os.environ | {"GRAPHFRIENDS_TOKEN": TOKEN} | (env or {})
    command = [COMMAND, "serve", "--port=0", *options]
    with (
        (log := folder / "service.log").open("w") as errors,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), log.read_text()
            yield Service(process, address, log)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def link(server):
    with Proxy(server.uri) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def running(server, link, tmp_path_factory):
    with server.open() as graph:
        graph.load(FRIENDS, people=PEOPLE)
    options = f"--max-lag={MAX_LAG}", "--show=city", "--timeout=3"
    env = server.env | {"NEO4J_URI": link.uri}
    with serving(tmp_path_factory.mktemp("service"), *options, env=env) as service:
        yield service


@pytest.fixture
def service(running, graph):
    graph.load(FRIENDS, people=PEOPLE)
    time.sleep(MAX_LAG)
    return running


@pytest.fixture(scope="module")
def from_files(tmp_path_factory):
    """Everyone is a friend of the hub."""
    folder = tmp_path_factory.mktemp("files")
    pairs = [("hub", name) for name in (*AWKWARD_NAMES, *range(100, 60_000))]
    FriendGraph.from_files([*pairs, ("Zoë", "Zed")]).export(folder / "graph.parquet")
    with serving(folder, "--from", folder / "graph.parquet") as service:
        yield service


def failure(response):
    assert response.headers["content-type"] == "application/json"
    assert set(response.json()) == {"error", "kind"}
    return response.status_code, response.json()["error"]


def test_the_questions(service):
    assert service.ok("GET", "/suggestions", person="Lily", limit=1) == [
        {
            "name": "HanMeimei",
            "mutual": 2,
            "via": ["Kate", "Tim"],
            "score": None,
            "attributes": {"city": "Beijing"},
        }
    ]
    assert service.ok("GET", "/common", person=["Lily", "HanMeimei"]) == ["Kate", "Tim"]
    scores = service.ok("GET", "/scores", person="Lily", other=["Tom", "LiLei", "Nobody"])
    assert [row["relation"] for row in scores] == ["friend", None, "unknown"]


def test_each_option_does_what_it_does_in_python(service, graph):
    for options in (
        {"rank": "jaccard", "offset": 1},
        {"min_mutual": 2},
        {"exclude": ["HanMeimei", "Tim"]},
        {"fill": "similar", "limit": 5, "min_mutual": 3},
        {"only": ["age>=30"]},
        {"same": "city"},
        {"limit": 0},
    ):
        for person in ("Tom", "Lily"):
            expected = [one.name for one in graph.suggest(person, **options)]
            assert service.suggested(person, **options) == expected


def test_an_edit_holds_from_its_response_on(service, graph):
    service.await_memory()
    pair, reads = {"person": "Lily", "other": "HanMeimei"}, service.health()["whole_reads"]
    for path in ("/friendships", "/blocks", "/requests", "/dismissals"):
        for method, expected in ("POST", ["LiLei"]), ("DELETE", ["HanMeimei", "LiLei"]):
            assert service.ok(method, path, **pair) == {"changed": True}
            assert service.suggested("Lily") == expected
            assert service.ok(method, path, **pair) == {"changed": False}
    assert service.ok("PUT", "/people", body='{"discoverable": false}', person="LiLei")["changed"]
    assert service.suggested("Lily") == ["HanMeimei"]
    for _ in range(2):
        assert service.ok("DELETE", "/people", person="HanMeimei") == {"forgotten": True}
        assert service.suggested("Lily") == []
    assert graph.is_forgotten("HanMeimei")
    assert service.health()["whole_reads"] == reads


def test_no_name_or_hidden_attribute_gets_out(service):
    service.ok("POST", "/blocks", person="Lily", other="Tom")
    assert failure(service.call("POST", "/friendships", person="Lily", other="Tom"))[0] == 409
    status, cause = failure(service.call("GET", "/suggestions", person="Lil"))
    assert (status, "Lily" in cause) == (404, False)
    assert failure(service.call("GET", "/suggestions", person="Tom", show="age"))[0] == 403
    mistaken = service.call("GET", "/suggestions", person="Tom", exclude="lily", only="city=Londn")
    assert not any(word in mistaken.text for word in ("Lily", "London"))
    service.call("GET", "/Lily")
    figures = service.call("GET", "/metrics").text
    families = {family.name: family for family in text_string_to_metric_families(figures)}
    assert families["graphfriends_ready"].samples[0].value == 1
    assert 'route="GET /suggestions",status="404"' in figures
    assert not any(name in figures + service.log.read_text() for name in ("Lil", "lily", "Tom"))


def test_a_stalled_database_holds_up_nothing_else(service, link):
    service.await_memory()
    is_stalled, may_go_on = threading.Event(), threading.Event()

    def stall(request):
        if b"Stalled" in request:
            is_stalled.set()
            may_go_on.wait()

    link.on_request = stall
    with ThreadPoolExecutor() as pool:
        edit = pool.submit(service.call, "POST", "/friendships", person="Stalled", other="Too")
        try:
            assert is_stalled.wait(20)
            assert service.suggested("Lily") == ["HanMeimei", "LiLei"]
            assert not edit.done()
            status, cause = failure(edit.result())
        finally:
            may_go_on.set()
    assert (status, "safe to repeat" in cause) == (504, True)
    service.ok("POST", "/friendships", person="Stalled", other="Too")


def test_health_tells_of_an_outage(service, link):
    link.is_down = True
    link.drop()
    try:
        wait_until(lambda: service.call("GET", "/health", token="").status_code == 503, 20)
        time.sleep(MAX_LAG)
        assert failure(service.call("GET", "/suggestions", person="Lily"))[0] in (503, 504)
    finally:
        link.is_down = False
    service.await_memory()
    assert service.suggested("Lily") == ["HanMeimei", "LiLei"]


def test_sigterm_finishes_the_requests_under_way(server, graph, proxy, tmp_path):
    env, has_begun = server.env | {"NEO4J_URI": proxy.uri}, threading.Event()

    def slow_down(request):
        if b"Latecomer" in request and not has_begun.is_set():
            has_begun.set()
            time.sleep(1)

    proxy.on_request = slow_down
    with serving(tmp_path, "--no-replica", env=env) as service, ThreadPoolExecutor() as pool:
        edit = pool.submit(service.ok, "POST", "/friendships", person="Latecomer", other="Ann")
        assert has_begun.wait(20)
        service.process.send_signal(signal.SIGTERM)
        assert edit.result() == {"changed": True}
        assert service.process.wait(20) == 0
    assert graph.friends("Ann") == ["Latecomer"]


@pytest.mark.parametrize("token", ["", "wrong", TOKEN[:-1], TOKEN + "x", "é"])
def test_without_the_token_every_answer_is_the_same(from_files, token):
    calls = [route[:2] for route in ROUTES]
    calls += [("GET", path) for path in ("/metrics", "/openapi.json", "/nothing", "/")]
    answers = {failure(from_files.call(*call, token, person="hub")) for call in calls}
    assert [status for status, _ in answers] == [401]
    assert from_files.call("GET", "/health", token).json()["ready"]


def test_any_name_works(from_files):
    for name in AWKWARD_NAMES:
        assert from_files.ok("GET", "/common", person=[name, "100"]) == ["hub"]
    assert from_files.suggested("a & b + c # d", limit=1) == ["0"]


def test_a_name_that_is_not_percent_encoded_is_answered_or_explained(from_files):
    head = f"GET /common?person=李雷&person=100 HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n"
    answer = from_files.raw(f"{head}Connection: close\r\n\r\n".encode())
    assert answer.endswith(b'["hub"]') or b"percent-encoded" in answer


@pytest.mark.parametrize(
    ("method", "path", "parameters", "status", "cause"),
    [
        ("GET", "/suggestions", {}, 400, "person"),
        ("GET", "/suggestions", {"person": ""}, 400, "name"),
        ("GET", "/suggestions", {"person": ["0", "7"]}, 400, "only once"),
        ("GET", "/suggestions", {"person": "0", "exclud": "7"}, 400, "exclud"),
        ("GET", "/suggestions", {"person": "0", "limit": "x"}, 400, "limit"),
        ("GET", "/suggestions", {"person": "0", "limit": 100_001}, 400, "100000"),
        ("GET", "/suggestions", {"person": "0", "rank": "best"}, 400, "rank"),
        ("GET", "/suggestions", {"person": "0", "model": "model.json"}, 400, "model"),
        ("GET", "/suggestions", {"person": "0", "exclude": ["7"] * 1001}, 400, "1000"),
        ("GET", "/suggestions", {"person": b"\xff"}, 400, "UTF-8"),
        ("GET", "/suggestions", {"person": "x" * 61_000}, 414, "60,000"),
        ("GET", "/common", {"person": "0"}, 400, "person"),
        ("GET", "/health", {"headers": {"Padding": "x" * 400_000}}, 431, "65,535"),
        ("PUT", "/people", {"person": "0", "body": "[1]"}, 400, "JSON object"),
        ("PUT", "/people", {"person": "0", "body": " " * 250_001}, 413, "250,000"),
        ("POST", "/blocks", {"person": "0", "other": "7"}, 405, "cannot be changed"),
        ("POST", "/suggestions", {}, 405, "GET"),
        ("GET", "/docs", {}, 404, "/suggestions"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_gets_its_cause(from_files, method, path, parameters, status, cause):
    found = failure(from_files.call(method, path, **parameters))
    assert (found[0], cause in found[1]) == (status, True), found


def test_long_answers_hold_up_no_short_one(from_files):
    from_files.suggested("Zed")
    with ThreadPoolExecutor(6) as pool:
        long = [
            pool.submit(from_files.call, "GET", "/suggestions", person=0, limit=0) for _ in "123456"
        ]
        answered = 0
        while not all(one.done() for one in long):
            assert from_files.suggested("Zed") == ["hub"]
            answered += 1
    assert answered > 2 * len(long)
    assert len(long[0].result().json()) == 59_900 + len(AWKWARD_NAMES) - 1


def test_the_schema_is_valid_and_whole(from_files):
    validate(schema := from_files.ok("GET", "/openapi.json"))
    (answer,) = from_files.ok("GET", "/suggestions", person="Zed")
    assert set(answer) == set(schema["components"]["schemas"]["Suggested"]["properties"])
    described = {
        (method.upper(), path) for path, some in schema["paths"].items() for method in some
    }
    assert described == {route[:2] for route in ROUTES} | {("GET", "/health"), ("GET", "/metrics")}


def test_the_token_is_made_once_and_kept_private(home, tmp_path):
    token = run("server", "token").stdout.strip()
    assert (len(token), (home.neo4j / "token").stat().st_mode & 0o777) == (64, 0o600)
    with serving(tmp_path, "--from", FRIENDS, env={"GRAPHFRIENDS_TOKEN": ""}) as service:
        assert service.call("GET", "/metrics", token).status_code == 200
        assert service.call("GET", "/metrics", "").status_code == 401
        taken = run("serve", "--from", FRIENDS, "--port", urlsplit(service.address).port)
    assert (taken.returncode, "--port" in taken.stderr) == (2, True)


@pytest.mark.slow
def test_it_outlasts_a_replacement_a_crash_and_a_restore(home, tmp_path):
    """Lily's corner is the same in every state, and others have one answer for each."""
    people, count = map(int, os.environ.get("SERVED_GRAPH", "30000 200000").split())
    lily = [tuple(line.split("\t")) for line in FRIENDS.read_text().splitlines()]
    first = lily + random_pairs(people, count, seed=1)
    second = first[: -count // 20] + random_pairs(people, count // 20, seed=2)
    run("load", write_pairs(tmp_path / "first.txt", first), check=True)
    run("backup", tmp_path / "backup", check=True)
    ended, statuses, acknowledged = threading.Event(), set(), []

    def keep_asking():
        while not ended.wait(0.01):
            response = service.call("GET", "/suggestions", person="Lily")
            statuses.add(response.status_code)
            assert not response.ok or [one["mutual"] for one in response.json()] == [3, 1]

    def keep_editing(until):
        while not until.done():
            name = f"new {time.monotonic()}"
            if service.call("POST", "/friendships", person=name, other="newcomers").ok:
                acknowledged.append(name)

    def check(pairs):
        time.sleep(MAX_LAG)
        near = {str(n) for n in range(5)}
        near |= {name for pair in pairs if not near.isdisjoint(pair) for name in pair}
        expected = reference.graph_of(pair for pair in pairs if not near.isdisjoint(pair))
        for _ in ("at once", "from memory"):
            for person in map(str, range(5)):
                rows = reference.suggest(expected, person)
                assert service.suggested(person) == [row[0] for row in rows]
            service.await_memory()

    def crash():
        wait_until(lambda: len(acknowledged) > 20)
        kill_server(home)
        wait_until(lambda: not service.health()["ready"])
        wait_until(lambda: service.health()["ready"])

    with serving(tmp_path, f"--max-lag={MAX_LAG}") as service, ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            run("load", write_pairs(tmp_path / "second.txt", second), "--replace", check=True)
            check(second)
            assert statuses == {200}
            keep_editing(until=(crashing := pool.submit(crash)))
            crashing.result()
            with FriendGraph.open() as graph:
                assert set(graph.friends("newcomers")) >= set(acknowledged)
            check(second)
            run("restore", tmp_path / "backup", "--yes", check=True)
            check(first)
        finally:
            ended.set()
        asking.result()
    assert statuses <= {200, 503, 504}
