"""`graphfriends serve` under `wrk`, which must be installed."""

import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from http.client import HTTPConnection
from itertools import count
from typing import NamedTuple

import numpy as np
import psutil
from database import someone
from measure import (
    COMMAND,
    HERE,
    WORK,
    file_of,
    graph_of,
    heading,
    new_home,
    peak_megabytes,
    ratio,
    row,
    shown,
)

from graphfriends import FriendGraph

TOKEN = os.urandom(16).hex()
CONNECTIONS, SECONDS, EDITS_A_SECOND = 16, 15, 50


class Load(NamedTuple):
    rate: float
    median: float
    tail: float  # the 99th percentile
    errors: int


class Served(NamedTuple):
    address: str
    pid: int
    people: list[str]

    def call(self, method, path):
        link = HTTPConnection(self.address.removeprefix("http://"))
        link.request(method, path, headers={"Authorization": f"Bearer {TOKEN}"})
        with link.getresponse() as response:
            assert response.status == 200, response.read()
            body = response.read()
            return body if path == "/metrics" else json.loads(body)

    def under_load(self, seconds=SECONDS, parameters=""):
        (names := WORK / "asked.txt").write_text("\n".join(self.people))
        flags = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s"]
        flags += ["-H", f"Authorization: Bearer {TOKEN}", "-s", HERE / "requests.lua"]
        printed = subprocess.check_output(["wrk", *flags, self.address, "--", names, parameters])
        load = Load(**json.loads(printed.splitlines()[-1]))
        assert not load.errors
        return load

    def check(self, graph, people):
        for person in people:
            expected = json.loads(json.dumps(list(map(asdict, graph.suggest(person)))))
            assert self.call("GET", f"/suggestions?person={person}") == expected

    def await_copy(self, reads=1):
        while not (
            (health := self.call("GET", "/health"))["whole_reads"] >= reads and health["lag"] < 1
        ):
            time.sleep(0.2)


@contextmanager
def served(name, *options):
    command, env = (
        [COMMAND, "serve", "--port=0", *options],
        os.environ | {"GRAPHFRIENDS_TOKEN": TOKEN},
    )
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            yield Served(child.stdout.readline().strip(), child.pid, name and someone(name, 50_000))
        finally:
            child.terminate()


def edits_among(name, seed, by_friends=False):
    """Endless edits: half add a friendship, and the rest remove, dismiss, block and sign up. People
    are drawn evenly, or by their number of friends."""
    rng, graph = np.random.default_rng(seed), graph_of(name)
    pool = graph.friends.members if by_friends else np.arange(len(graph.names))
    for turn in count():
        person, other = graph.names[pool[rng.integers(len(pool), size=2)]]
        kind = ("add", "remove", "add", "dismiss", "add", "remove", "add", "block", "add", "join")[
            turn % 10
        ]
        if kind == "remove":
            other = graph.friends_of(person)[0]
        if person != other:
            method, path = {
                "remove": ("DELETE", "friendships"),
                "dismiss": ("POST", "dismissals"),
                "block": ("POST", "blocks"),
            }.get(kind, ("POST", "friendships"))
            other = f"new-{seed}-{turn}" if kind == "join" else other
            yield method, f"/{path}?person={person}&other={other}", person


@contextmanager
def edited(service, edits):
    """Make edits at a steady rate, and yield the people whom they concern."""
    ended, people, calls = threading.Event(), [], []

    def pace():
        for turn, (method, path, person) in enumerate(edits):
            if ended.wait(began + turn / EDITS_A_SECOND - time.monotonic()):
                return
            people.append(person)
            calls.append(pool.submit(service.call, method, path))

    with ThreadPoolExecutor(9) as pool:
        began = time.monotonic()
        pacing = pool.submit(pace)
        try:
            yield people
        finally:
            ended.set()
        pacing.result()
        assert sum(call.done() for call in calls) > 0.97 * EDITS_A_SECOND * (
            time.monotonic() - began
        )
    for call in calls:
        call.result()


def service():
    heading("Graph", "Work", "Requests a second", "Median", "99th percentile", "Ratio")
    for name in ("medium", "large"):
        with new_home(), FriendGraph.open() as graph:
            graph.load(file_of(name))
            with served(name, "--no-replica") as plain:
                with edited(plain, edits_among(name, 0)):  # Java compiles what both sides will run
                    time.sleep(SECONDS)
                plain.under_load()
                slow = plain.under_load()
            row(name, "from Cypher", f"{slow.rate:,.0f}", slow.median, slow.tail, "")
            with served(name) as ours:
                compare_with_edits(name, graph, ours, slow)
                graph.add("someone", "else")
                ours.under_load(10)
                ours.await_copy(reads=2)
                ours.check(graph, ["someone"])
                print(f"\nPeak memory on {name}, with a refresh: {peak_megabytes(ours.pid):,} MB\n")


def compare_with_edits(name, graph, ours, slow):
    ours.check(graph, ours.people[:200])
    quiet = ours.under_load()
    tail = f"{shown(quiet.tail)}, {ratio(quiet.tail / quiet.median, at_most=3)} the median"
    row(
        name,
        "from the replica",
        f"{quiet.rate:,.0f}",
        quiet.median,
        tail,
        ratio(quiet.rate / slow.rate, 12),
    )
    for by_friends, title in enumerate(("beside edits", "beside edits of the well-connected")):
        with edited(ours, edits_among(name, 1 + by_friends, by_friends)) as people:
            busy = ours.under_load()
        ours.check(graph, [*people[-100:], *ours.people[:100]])
        row(
            name,
            title,
            f"{busy.rate:,.0f}",
            busy.median,
            busy.tail,
            ratio(busy.rate / quiet.rate, 0.7),
        )
    assert ours.call("GET", "/health")["whole_reads"] == 1


def endurance():
    heading("Minute", "Requests a second", "Memory", "Peak")
    with new_home(), FriendGraph.open() as graph:
        graph.load(file_of("large"))
        with served("large") as ours:
            with edited(ours, edits_among("large", 3)) as people:
                for minute in range(1, 11):
                    rate, held = (
                        ours.under_load(60).rate,
                        psutil.Process(ours.pid).memory_info().rss,
                    )
                    row(
                        minute, f"{rate:,.0f}", f"{held >> 20} MB", f"{peak_megabytes(ours.pid)} MB"
                    )
            ours.check(graph, people[::30])
            print(f"\n{len(people):,} edits; {ours.call('GET', '/health')}")
