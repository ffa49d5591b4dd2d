"""How many hidden friendships the learned ranking finds, and what it costs."""

import os
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from database import someone
from measure import GRAPHS, PUBLIC, WORK, command, file_of, graph_of, heading, new_home, ratio, row
from people import side_by_side

from graphfriends import FriendGraph
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.model.learned import Model
from graphfriends.model.rankings import RANKINGS
from graphfriends.model.requests import EvaluateRequest
from graphfriends.ranking.evaluate import evaluate
from graphfriends.ranking.rows import Rows
from graphfriends.ranking.splits import Split, choose_hidden

FIVE = {"Facebook": "facebook_combined.txt.gz", **PUBLIC}
ATTRIBUTES = ("dorm", "high_school", "major", "minor", "role", "year")
# Factors, and the weight of a friendship. The peer is given its best on each graph.
ALS_SETTINGS = ((32, 10), (128, 10), (128, 3))


def recall_by_als(split, factors, alpha):
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    offsets, members = split.index.friends
    shape = (split.index.size,) * 2
    matrix = csr_matrix((np.ones(len(members), np.float32), members.copy(), offsets.copy()), shape)
    with threadpool_limits(1, "blas"):
        peer = AlternatingLeastSquares(factors, regularization=10, alpha=alpha, random_state=1)
        peer.fit(matrix, show_progress=False)
        best, _ = peer.recommend(split.people, matrix[split.people], N=11)
    is_other = best != split.people[:, None]
    ten = best[is_other & (is_other.cumsum(axis=1) <= 10)]
    rows = Rows.empty(0)._replace(person=split.people.repeat(10), suggestion=ten)
    return split.gains(rows).sum() / len(split.people)


def measured(title, file, target, request=None, **options):
    public, request = Path(os.environ["GRAPHFRIENDS_DATA"], "public"), request or EvaluateRequest()
    options |= {"people": public / options["people"]} if "people" in options else {}
    graph = read([public / file], InputOptions.of(**options)).snapshot
    found = {one.rank: one for one in evaluate(graph, request)}
    classic = max((found[rank] for rank in RANKINGS), key=lambda one: one.recall)
    split = Split(graph, choose_hidden(len(graph), request.hide, request.seed, graph.since))
    peer = max(recall_by_als(split, *settings) for settings in ALS_SETTINGS)
    learned = found["learned"]
    row(
        title,
        f"{learned.people:,}",
        *(f"{found[rank].recall:.3f}" for rank in ("popular", "mutual")),
        f"{classic.recall:.3f}, {classic.rank}",
        f"{peer:.3f}",
        f"{learned.recall:.3f} ± {learned.recall_error:.3f}",
        ratio(learned.recall / classic.recall, target),
    )
    return learned.recall / classic.recall


def quality():
    heading("Graph", "People", "popular", "mutual", "Best classic", "ALS", "learned", "Gain")
    gains = [measured(title, file, 1.03) for title, file in FIVE.items()]
    measured("Caltech", "socfb-Caltech36.mtx", None)
    measured(
        "Facebook New Orleans, newest hidden",
        "facebook-wosn-monthly.csv.gz",
        1.55,
        EvaluateRequest(split="time"),
        since="month",
    )
    measured(
        "Johns Hopkins, with attributes",
        "JohnsHopkins55.friends.csv.gz",
        1.17,
        EvaluateRequest(attributes=ATTRIBUTES),
        people="JohnsHopkins55.people.csv.gz",
    )
    print(f"\nGeometric mean of the first five: {ratio(geometric_mean(gains), 1.35)}")


def trained(name):
    model = WORK / f"{name}-model.json"
    return model, command("train", "--from", file_of(name), "--output", model)


def learned_jobs():
    heading("Graph", "`train`", "Shortlist", "`--rank learned`", "`resource-allocation`", "Ratio")
    for name in GRAPHS:
        model, training = trained(name)
        job = partial(command, "suggest", "--all", "--from", file_of(name), "-o", WORK / "out.tsv")
        classic, learned = (
            job("--rank", *rank, repeats=2).seconds
            for rank in (["resource-allocation"], ["learned", "--model", model])
        )
        cost = f"{training.seconds:.3g} s, {training.megabytes} MB"
        length = Model.read(model).network.inputs.shortlist
        row(name, cost, length, learned, classic, ratio(learned / classic, at_most=4))
    reading, default = command("load", "--dry-run", file_of(name)).seconds, job().seconds
    runs = ratio((training.seconds - reading) / default, at_most=2)
    print(f"\ntrain on {name}, less {reading:.3g} s of reading: {runs} `suggest --all`")


def learned_queries():
    heading("Person", "`--rank learned`", "`mutual`", "Ratio")
    for name in ("hub", "large"):
        with new_home(), FriendGraph.open() as graph:
            graph.load(file_of(name))
            graph.train()
            people, near = someone(name, 1500), []
            if name == "hub":
                whole = graph_of(name)
                hub = whole.names[int(np.diff(whole.friends.offsets).argmax())]
                near = sorted(set(people) & set(whole.friends_of(hub)))
            groups = {f"ordinary, {name}": sorted({*people} - {*near}), "a friend of the hub": near}
            for title, some in groups.items():
                if some:
                    ask = partial(graph.suggest, rank="learned")
                    learned, mutual = side_by_side(some, ask, graph.suggest)
                    row(title, learned, mutual, ratio(learned / mutual, at_most=8))
