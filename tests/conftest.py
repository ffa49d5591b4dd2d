import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import neo4j
import pytest
from helpers import EXTENDED, require
from hypothesis import HealthCheck, settings
from other_server import other_server
from proxy import Proxy

from graphfriends import FriendGraph
from graphfriends.server import private
from graphfriends.server.home import Home
from graphfriends.server.jars import NEO4J_VERSION
from graphfriends.store import batches, bulk

# No test may reach a user's own database or home.
KEPT = ("GRAPHFRIENDS_DATA", "GRAPHFRIENDS_KERNELS", "GRAPHFRIENDS_MAVEN_URL")
for name in list(os.environ):
    if name.startswith(("NEO4J_", "GRAPHFRIENDS_")) and name not in KEPT:
        del os.environ[name]
for name in ("PYTHONUNBUFFERED", "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
    os.environ.pop(name, None)
os.environ["GRAPHFRIENDS_HEAP"] = "1g"
# These servers live for seconds, so a quick start matters more than peak speed.
os.environ["GRAPHFRIENDS_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1 -Xverify:none"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("fresh", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("fresh" if EXTENDED else "seeded")


class Server(NamedTuple):
    uri: str
    password: str

    @property
    def env(self):
        return {"NEO4J_URI": self.uri, "NEO4J_PASSWORD": self.password}

    def open(self, **options):
        return FriendGraph.open(self.uri, ("neo4j", self.password), **options)


@contextmanager
def throw_away(path):
    home = Home(path)
    try:
        yield home
    finally:
        if private.running(home):
            private.stop(home)


@pytest.fixture(scope="session", autouse=True)
def default_home(tmp_path_factory):
    with throw_away(tmp_path_factory.mktemp("default-home")) as home:
        os.environ["GRAPHFRIENDS_HOME"] = str(home.path)
        yield home


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A new private home, which commands use too."""
    with throw_away(tmp_path / "my home 李雷") as home:
        monkeypatch.setenv("GRAPHFRIENDS_HOME", str(home.path))
        yield home


@pytest.fixture(scope="session")
def private_server(default_home):
    return Server(private.ensure_running(default_home).uri, default_home.password())


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    if jars := os.environ.get("OTHER_NEO4J_JARS"):
        with other_server(jars, tmp_path_factory.mktemp("other-neo4j")) as login:
            yield Server(*login)
        return
    if not docker_answers():
        yield request.getfixturevalue("private_server")
        return
    from testcontainers.community.neo4j import Neo4jContainer

    password = os.urandom(8).hex()
    with Neo4jContainer(f"neo4j:{NEO4J_VERSION}", password=password) as container:
        yield Server(container.get_connection_url(), password)


@pytest.fixture(scope="session")
def driver(server):
    auth = ("neo4j", server.password)
    with neo4j.GraphDatabase.driver(server.uri, auth=auth, notifications_min_severity="OFF") as it:
        yield it


@pytest.fixture
def cypher(driver):
    """Runs a statement, as someone in Browser would, on a database that starts empty."""

    def run(statement, **parameters):
        with driver.session() as session:
            return [tuple(record) for record in session.run(statement, parameters)]

    run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
    return run


@pytest.fixture
def graph(server, cypher):
    with server.open() as graph:
        yield graph


@pytest.fixture
def proxy(server, cypher):
    with Proxy(server.uri) as proxy:
        yield proxy


@pytest.fixture
def remote(server, proxy):
    """The same graph, through the proxy."""
    with FriendGraph.open(proxy.uri, ("neo4j", server.password)) as graph:
        yield graph


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 70)
    monkeypatch.setattr(batches, "PEOPLE_A_BATCH", 30)
    monkeypatch.setattr(bulk, "WORTH_COMPARING", 30)


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    require(find_spec("playwright") and program, "Chromium and the browser-test group")
    from playwright.sync_api import sync_playwright

    off = ("quic", "background-networking", "component-update", "sync")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[f"--disable-{what}" for what in off]
        )


@pytest.fixture(scope="session")
def public():
    folder = Path(os.environ.get("GRAPHFRIENDS_DATA", "/nonexistent"), "public")
    if not folder.is_dir():
        pytest.skip("set GRAPHFRIENDS_DATA to the folder that holds the public graphs")
    return folder
