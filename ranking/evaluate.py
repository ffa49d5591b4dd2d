"""Measures the rankings by hiding friendships and seeing how many come back as suggestions."""

import logging
import math
from functools import partial

import numpy as np

from graphfriends.graph.csr import Csr
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import Ids
from graphfriends.model.errors import BadInput
from graphfriends.model.learned import Model
from graphfriends.model.rankings import LEARNED, RANKINGS
from graphfriends.model.requests import EvaluateRequest, SuggestRequest
from graphfriends.model.results import Evaluation
from graphfriends.native.threads import in_order
from graphfriends.ranking.fill import Strangers, filled, popular_rows
from graphfriends.ranking.learned.training import FEWEST_FRIENDSHIPS, learn
from graphfriends.ranking.pipeline import barring
from graphfriends.ranking.rows import Rows, cut
from graphfriends.ranking.splits import Split, choose_hidden

# `train` learns from dates if this share of the friendships has one: it hides the newest twice.
FEWEST_DATED = 0.25
PEOPLE_TESTED = 10_000


def evaluate(snapshot: Snapshot, request: EvaluateRequest) -> list[Evaluation]:
    if (by_time := request.split == "time") and _dated_share(snapshot) <= request.hide:
        raise BadInput(
            f"Hiding the newest {request.hide:.0%} of the friendships needs more than that share "
            f"to have dates that differ, and {_dated_share(snapshot):.0%} do. Load dates with "
            "--since COLUMN."
        )
    split, model = _split(snapshot, request, by_time), None
    if len(snapshot) >= FEWEST_FRIENDSHIPS and len(split.index.snapshot) >= FEWEST_FRIENDSHIPS / 2:
        model = learn(split.index.snapshot, request.attributes, by_time, request.seed)
    else:
        logging.getLogger("graphfriends").info(f"{LEARNED} is left out. {_too_small(snapshot)}")
    return measure(split, split.people, request.limit, model)


def train(snapshot: Snapshot, request: EvaluateRequest) -> tuple[Model, list[Evaluation]]:
    """Learn from nine tenths of the friendships, and measure on the tenth that was kept back."""
    if len(snapshot) < FEWEST_FRIENDSHIPS:
        raise BadInput(_too_small(snapshot), "Use --rank adamic-adar until it has grown.")
    by_time = _dated_share(snapshot) >= FEWEST_DATED
    split = _split(snapshot, request, by_time)
    model = learn(split.index.snapshot, request.attributes, by_time, request.seed)
    people = split.sample(PEOPLE_TESTED, np.random.default_rng(request.seed))
    return model, measure(split, people, request.limit, model)


def measure(split: Split, people: Ids, limit: int, model: Model | None) -> list[Evaluation]:
    requests = {rank: SuggestRequest(limit, False, rank=rank) for rank in RANKINGS}
    if model:
        requests[LEARNED] = SuggestRequest(limit, False, rank=LEARNED, model=model)
    finders = {rank: split.finders(request, people) for rank, request in requests.items()}
    finders["popular"] = _finders_by_popularity(split, people, limit)

    def evaluation(rank: str) -> Evaluation:
        hits = np.bincount(finders[rank], minlength=split.index.size)[people]
        found = hits / split.lost[people]
        figures = hits / limit, found, hits > 0, found.std(ddof=1) / math.sqrt(len(people))
        precision, recall, hit_rate, error = (round(float(np.mean(x)), 9) for x in figures)
        return Evaluation(rank, precision, recall, hit_rate, len(people), error)

    return list(map(evaluation, finders))


def _finders_by_popularity(split: Split, people: Ids, limit: int) -> Ids:
    index, pools = split.index, split.exclusions.audience.pools
    # As a baseline, the popular need not be strangers.
    no_lists = Csr(np.zeros(index.size + 1, np.int64), np.empty(0, np.uint32))

    def among(part: slice) -> Ids:
        with barring(index, split.exclusions) as barred:
            anyone = Strangers.of(index, barred)._replace(visible=no_lists)
            rows = filled(people[part], Rows.empty(0), limit, partial(popular_rows, anyone, pools))
        return rows.person[split.are_hits(rows)]

    return np.concatenate(list(in_order(among, cut(np.full(len(people), limit)))))


def _split(snapshot: Snapshot, request: EvaluateRequest, by_time: bool) -> Split:
    since = snapshot.since if by_time else None
    return Split(snapshot, choose_hidden(len(snapshot), request.hide, request.seed, since))


def _dated_share(snapshot: Snapshot) -> float:
    """One date for all, such as that of an import, says nothing."""
    dates = snapshot.dates
    return len(dates) / len(snapshot) if len(dates) and dates.min() < dates.max() else 0


def _too_small(snapshot: Snapshot) -> str:
    return (
        f"The graph is too small to learn from: that takes {FEWEST_FRIENDSHIPS:,} friendships, "
        f"most of them not hidden, and it has {len(snapshot):,}."
    )
