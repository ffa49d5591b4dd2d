"""The example endpoint under 16 clients for a minute, while a load runs."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from urllib.request import urlopen

import numpy as np
from measure import COMMAND, GENERATED, HERE, file_of, generated, new_home, timed

from graphfriends import FriendGraph

CLIENTS, SECONDS = 16, 60


def endpoint():
    # The load's people have other names, so the right answers stay the same throughout.
    truth, others = (
        FriendGraph.from_files(file_of("medium")),
        generated(GENERATED["large"] + " --names"),
    )
    people = list(map(str, range(1, 100_000, 50)))
    expected = json.loads(json.dumps({p: list(map(asdict, truth.suggest(p))) for p in people}))
    with new_home():
        subprocess.run([COMMAND, "load", file_of("medium")], check=True, capture_output=True)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        web = subprocess.Popen(
            [sys.executable, HERE.parent / "examples" / "web_endpoint.py", "0"], **streams
        )
        url = web.stdout.readline().strip()

        def ask(person):
            seconds, answer = timed(
                lambda: json.load(urlopen(f"{url}?person={person}", timeout=30))
            )
            assert answer == expected[person]
            return seconds

        def client(seed):
            rng, times = np.random.default_rng(seed), []
            while time.monotonic() < end:
                times.append(ask(rng.choice(people)))
            return times

        load = None
        try:
            ask(people[0])
            load = subprocess.Popen([COMMAND, "load", others], **streams)
            end = time.monotonic() + SECONDS
            with ThreadPoolExecutor(CLIENTS) as pool:
                times = np.concatenate(list(pool.map(client, range(CLIENTS))))
            assert load.poll() is None
        finally:
            for child in filter(None, (load, web)):
                child.kill()
    middle, tail = np.percentile(times, [50, 99]) * 1000
    print(f"{len(times):,} right answers and no error: {len(times) / SECONDS:.0f} a second,")
    print(f"median {middle:.0f} ms, 99th percentile {tail:.0f} ms")
