"""Learns a ranking from one graph, by hiding friendships and finding them again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.learned import Inputs, Model
from graphfriends.model.rankings import LEARNED, RANKINGS
from graphfriends.model.requests import SuggestRequest
from graphfriends.ranking.learned.describing import HOUR
from graphfriends.ranking.learned.examples import Lesson, examples_from, shortlists
from graphfriends.ranking.learned.fitting import fit
from graphfriends.ranking.learned.network import scores
from graphfriends.ranking.learned.ranking import first_rows
from graphfriends.ranking.splits import Split, choose_hidden

FEWEST_FRIENDSHIPS = 500
HIDDEN_SHARE = 0.1
# A small graph is split several times, to give this many people who lost a friendship.
PEOPLE_WANTED, MOST_SPLITS, MOST_SPLITS_BY_TIME = 40_000, 8, 3
JUDGES, LARGEST_JUDGING_SHARE = 3000, 0.25
TRIAL_PEOPLE = 5000
TRUSTS, SHORTLISTS, FEWEST_VOUCHERS = (0, 2, 4), (25, 50, 100, 200), 25
# A longer shortlist finds more and takes longer. So many pairs in a whole-graph job take a second
# or two, and are always allowed.
FREE_PAIRS = 8_000_000
# Beyond that, recall must rise by a hundredth for so many more. The number of people is capped, so
# that a huge graph too gets a long shortlist where that finds much more.
PAIRS_A_HUNDREDTH, MOST_PEOPLE_PAID_FOR = 3_000_000, 300_000


def learn(snapshot: Snapshot, attributes: Sequence[str], by_time: bool, seed: int) -> Model:
    """Some people's hidden friendships are not learned from. They tell whether the network beats
    the best classic ranking."""
    random = np.random.default_rng(seed)
    lessons = _lessons(snapshot, by_time, random)
    share = min(JUDGES / sum(len(people) for _, people in lessons), LARGEST_JUDGING_SHARE)
    is_judge = random.random(len(snapshot.names)) < share
    judged = [Lesson(split, people[is_judge[people]]) for split, people in lessons]
    taught = [Lesson(split, people[~is_judge[people]]) for split, people in lessons]

    recalls = {rank: _recall(judged, SuggestRequest(rank=rank)) for rank in RANKINGS}
    classic = max(recalls, key=recalls.__getitem__)
    hours = _recent_hours(snapshot) if by_time else 0
    inputs = replace(_by_trial(taught[0], hours, random), attributes=tuple(attributes))
    model = Model(classic, fit(inputs, examples_from(taught, inputs, random), random))
    gain = _recall(judged, SuggestRequest(rank=LEARNED, model=model)) - recalls[classic]
    # On a small graph, a gain of up to about this much comes by chance.
    return model if gain > recalls[classic] ** 0.5 / 2 else Model(classic)


def _lessons(snapshot: Snapshot, by_time: bool, random: np.random.Generator) -> list[Lesson]:
    lessons, wanted = [], PEOPLE_WANTED
    for _ in range(MOST_SPLITS_BY_TIME if by_time else MOST_SPLITS):
        since, seed = snapshot.since if by_time else None, int(random.integers(2**32))
        split = Split(snapshot, choose_hidden(len(snapshot), HIDDEN_SHARE, seed, since))
        lessons.append(Lesson(split, split.sample(wanted, random)))
        if (wanted := wanted - len(split.people)) <= 0:
            break
        if by_time:  # the next one goes a step further back
            snapshot = split.index.snapshot
    return lessons


def _recall(lessons: list[Lesson], request: SuggestRequest) -> float:
    """Return it as a sum over the people."""
    return sum((1 / split.lost[split.finders(request, people)]).sum() for split, people in lessons)


def _recent_hours(snapshot: Snapshot) -> int:
    """Return about the time in which a tenth of the friendships came. A few wrong dates, or
    dates that give only the year, must not upset it."""
    dates = snapshot.dates
    newest = np.quantile(dates, 0.99, method="lower") if len(dates) else 0
    older = dates[dates < newest]
    return 1 + int(newest - np.quantile(older, 0.9, method="lower")) // HOUR if len(older) else 1


def _by_trial(lesson: Lesson, recent_hours: int, random: np.random.Generator) -> Inputs:
    """Choose how to shortlist, on a few people."""
    lesson = Lesson(lesson.split, np.sort(random.permutation(lesson.people)[:TRIAL_PEOPLE]))

    def held(trust: int) -> float:
        found = shortlists(lesson, Inputs(SHORTLISTS[1], FEWEST_VOUCHERS, trust, recent_hours))
        return sum(lesson.split.gains(part.rows).sum() for part in found)

    longest = Inputs(SHORTLISTS[-1], FEWEST_VOUCHERS, max(TRUSTS, key=held), recent_hours)
    length = _best_length(lesson, longest, random)
    return replace(longest, shortlist=length, vouchers=max(length // 2, FEWEST_VOUCHERS))


def _best_length(lesson: Lesson, longest: Inputs, random: np.random.Generator) -> int:
    people = min(lesson.split.index.size, MOST_PEOPLE_PAID_FOR)
    free = max(length for length in SHORTLISTS if length * people <= FREE_PAIRS)
    if free == longest.shortlist:
        return free
    if not (network := fit(longest, examples_from([lesson], longest, random), random, rounds=5)):
        return free
    recalls = {length: 0.0 for length in SHORTLISTS if length >= free}
    for rows, features, _ in shortlists(lesson, network.inputs):
        scored = rows._replace(score=scores(network, features))
        for length in recalls:
            best = first_rows(scored.take(rows.position <= length), length, SuggestRequest.limit)
            recalls[length] += lesson.split.gains(best).sum()
    cost = max(recalls.values()) / 100 * people / PAIRS_A_HUNDREDTH
    return max(recalls, key=lambda length: recalls[length] - length * cost)
