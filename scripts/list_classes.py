"""Write server/classes.txt again: the Java classes that a load and the usual questions need.

uv run python scripts/list_classes.py
"""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from graphfriends import FriendGraph, UnknownPerson
from graphfriends.server import private
from graphfriends.server.class_archive import CLASS_LIST
from graphfriends.server.home import Home
from graphfriends.server.jars import pins_digest
from graphfriends.store.importer import WORTH_IMPORTING

LONGEST_LINE = 4000  # Java refuses a list with a longer one


def work(graph: FriendGraph) -> None:
    pairs = [(n, (n + step) % 50_000) for n in range(50_000) for step in (1, 2, 3, 5, 8)]
    assert len(pairs) > WORTH_IMPORTING
    graph.load(pairs)
    graph.load(pairs[100:] + [(n, f"new {n}") for n in range(3000)], replace=True)
    graph.add(1, "Ann")
    graph.dismiss(100, 110)
    graph.suggest(100, min_mutual=9, fill="popular")
    graph.suggest(100, rank="jaccard")
    graph.common(100, 101)
    graph.friends(100)
    with suppress(UnknownPerson):
        graph.friends("Anne")
    graph.suggest_all()
    graph.forget(100)
    graph.unfinished_loads()
    graph.load(pairs[:3])
    graph.clear()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = f"-Xshare:off -XX:DumpLoadedClassList={folder}/%p.classes"
        os.environ["GRAPHFRIENDS_JAVA_OPTIONS"] = flags
        home = Home(folder)
        for job in (work, FriendGraph.stats):  # a later start needs other classes than the first
            try:
                with FriendGraph.open(home=folder) as graph:
                    job(graph)
            finally:
                private.stop(home)
        lists = "".join(file.read_text() for file in Path(folder).glob("*.classes"))
    lines = {re.sub(r" id: \d+$", "", line) for line in lists.splitlines()}
    kept = [line for line in lines if len(line) < LONGEST_LINE and not line.startswith("#")]
    # A line about a lambda must follow its class.
    text = "".join(f"{line}\n" for line in sorted(kept, key=lambda line: (line[0] == "@", line)))
    CLASS_LIST.write_text(f"# For the jars {pins_digest()}\n{text}")


if __name__ == "__main__":
    main()
