"""Chains and pictures on large, with a hub and a few people apart added to it."""

from functools import partial
from statistics import median

from database import someone
from measure import WORK, command, file_of, graph_of, heading, new_home, row, shown, timed

from graphfriends import FriendGraph


def looking():
    people = someone("large", 50_000)
    added = [("hub", name) for name in people] + [("islander", "castaway")]
    (more := WORK / "hub.txt").write_text("".join(f"{a}\t{b}\n" for a, b in added))
    others = graph_of("large").names.sample(400, seed=2).to_list()
    kinds = {
        "ordinary people": list(zip(others, others[::-1], strict=True)),
        "the hub and another": [
            pair for one in others[:100] for pair in [("hub", one), (one, "hub")]
        ],
        "people whom nothing joins": [(one, "islander") for one in others],
        "the hub, whom nothing joins": [("hub", "islander"), ("islander", "hub")] * 20,
    }
    heading("Work", "From Neo4j", "From memory")
    with new_home(), FriendGraph.open() as stored:
        stored.load(file_of("large"), more)
        held = FriendGraph.from_files(file_of("large"), more)
        for kind, pairs in kinds.items():
            runs = [[timed(partial(g.path, *pair)) for pair in pairs] for g in (stored, held)]
            assert [chain for _, chain in runs[0]] == [chain for _, chain in runs[1]]
            halves = ([seconds for seconds, _ in run[len(run) // 2 :]] for run in runs)
            row(
                f"`path`, {kind}", *(f"{shown(median(t))}, at most {shown(max(t))}" for t in halves)
            )
        for title, names in ("a person", others[:1]), ("the hub", ["hub"]), ("everyone", []):
            sources = [], ["--from", file_of("large"), "--from", more]
            drawing = partial(command, "draw", *names, "--output", WORK / "picture.html", repeats=2)
            row(f"The command `draw`, {title}", *(drawing(*source).seconds for source in sources))
