"""Writes parts of a snapshot over Bolt, in bounded transactions."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np
import polars as pl

from graphfriends.cypher import writing
from graphfriends.cypher.statements import Statements
from graphfriends.formats.progress import progress
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model.arrays import NO_DATE, Ids, Longs, Mask
from graphfriends.native.threads import in_order
from graphfriends.store.circles import in_circles
from graphfriends.store.ownership import OWNED

# Larger batches are quicker, and two of this size still fit a small heap many times over.
BATCH_SIZE = 20_000
PEOPLE_A_BATCH = 10_000

# Four groups of people meet two by two, in three rounds. In each, a writer has the friendships
# between two groups; in the first, also those within them.
ROUNDS = (({0, 1}, {2, 3}), ({0, 2}, {1, 3}), ({0, 3}, {1, 2}))
GROUPS = 4


def _parts(label: str, count: int, size: int) -> Iterator[slice]:
    with progress(label, count) as advance:
        for start in range(0, count, size):
            yield slice(start, start + size)
            advance(size)


def add(
    statements: Statements, snapshot: Snapshot, people: Mask, friendships: Mask
) -> tuple[int, int]:
    """Offer the chosen people and friendships to the database. Return how many were new."""
    low, high = snapshot.low[friendships], snapshot.high[friendships]
    since = None if snapshot.since is None else snapshot.since[friendships]
    needed = people.copy()
    needed[low] = needed[high] = True
    order = in_circles(low, high, len(needed))
    chosen = order[needed[order]]
    node_ids, places = np.empty((2, len(needed)), np.int64)
    places[chosen] = np.arange(len(chosen))

    def add_people(part: slice) -> int:
        names = snapshot.names.gather(chosen[part]).to_list()
        node_ids[chosen[part]], added = writing.add_people(statements, names)
        return added

    def nodes(people: Ids) -> writing.Nodes:
        return writing.Nodes(node_ids[people].tolist(), snapshot.names.gather(people).to_list())

    def add_friendships(rows: Longs) -> int:
        added = 0
        for start in range(0, len(rows), BATCH_SIZE):
            if stopped.is_set():
                break
            batch = rows[start : start + BATCH_SIZE]
            starts = np.flatnonzero(np.diff(places[low[batch]], prepend=-1))
            bounds = [*starts.tolist(), len(batch)]
            owners, friends = nodes(low[batch[starts]]), nodes(high[batch])
            dates = [] if since is None else _seconds(since[batch])
            added += writing.add_friendships(statements, owners, bounds, friends, dates)
            advance(len(batch))
        return added

    new_people = sum(in_order(add_people, _parts("Adding people", len(chosen), PEOPLE_A_BATCH), 2))
    new_friendships, stopped = 0, threading.Event()
    with progress("Adding friendships", len(low)) as advance, ThreadPoolExecutor(2) as writers:
        try:
            for shares in _rounds(places[low], places[high], len(chosen)):
                done = as_completed(writers.submit(add_friendships, rows) for rows in shares)
                new_friendships += sum(share.result() for share in done)
        finally:
            stopped.set()  # on an error or an interrupt, the writers end after their batch
    return new_people, new_friendships


def _rounds(owners: Longs, friends: Longs, people: int) -> Iterator[list[Longs]]:
    """Yield rows for two writers at a time, in the order of their owners. The two share no
    person, so they seldom wait for each other."""
    rows = np.argsort(owners, kind="stable")
    if len(rows) <= BATCH_SIZE:
        yield [rows]
        return
    groups = [(ends[rows] * GROUPS // people).astype(np.uint8) for ends in (owners, friends)]
    is_left = np.ones(len(rows), bool)
    for meetings in ROUNDS:
        shares = []
        for meeting in meetings:
            attends = np.isin(range(GROUPS), list(meeting))
            chosen = is_left & attends[groups[0]] & attends[groups[1]]
            is_left &= ~chosen
            shares.append(rows[chosen])
        yield shares


def _seconds(dates: Longs) -> list[int | None]:
    return [None if date == NO_DATE else date for date in dates.tolist()]


def _named(
    label: str, snapshot: Snapshot, pairs: Links
) -> Iterator[tuple[slice, list[str], list[str]]]:
    for part in _parts(label, len(pairs.starts), PEOPLE_A_BATCH):
        yield part, snapshot.names_of(pairs.starts[part]), snapshot.names_of(pairs.ends[part])


def set_attributes(statements: Statements, snapshot: Snapshot, chosen: Mask) -> tuple[int, int]:
    """Return how many people were new, and how many had an attribute changed."""
    people = np.flatnonzero(chosen).astype(np.uint32)

    def write(part: slice) -> tuple[int, int]:
        columns = (attribute.at(people[part]) for attribute in snapshot.attributes.values())
        changes = [
            dict(zip(snapshot.attributes, row, strict=True)) for row in zip(*columns, strict=True)
        ]
        names = snapshot.names_of(people[part])
        return writing.set_attributes(statements, names, changes, force=False)

    counts = list(
        in_order(write, _parts("Setting attributes", len(people), PEOPLE_A_BATCH // 4), 2)
    )
    return sum(new for new, _ in counts), sum(changed for _, changed in counts)


def set_dates(statements: Statements, snapshot: Snapshot, chosen: Mask, exact: bool) -> int:
    if snapshot.since is None:
        return 0
    since, pairs = snapshot.since[chosen], Links(snapshot.low, snapshot.high).take(chosen)
    return sum(
        writing.date_friendships(statements, people, friends, _seconds(since[part]), exact)
        for part, people, friends in _named("Dating friendships", snapshot, pairs)
    )


def add_links(statements: Statements, snapshot: Snapshot, type: str, links: Links) -> int:
    parts = _named("Adding links", snapshot, links)
    return sum(writing.add_links(statements, type, people, others) for _, people, others in parts)


def remove_links(statements: Statements, snapshot: Snapshot, type: str, links: Links) -> int:
    return sum(
        writing.remove_links(statements, type, people, others, OWNED)[0]
        for _, people, others in _named("Removing links", snapshot, links)
    )


def end_requests(statements: Statements) -> None:
    while writing.end_requests(statements, BATCH_SIZE) == BATCH_SIZE:
        pass


def remove_friendships(statements: Statements, snapshot: Snapshot, chosen: Mask) -> int:
    parts = _named(
        "Removing friendships", snapshot, Links(snapshot.low, snapshot.high).take(chosen)
    )
    return sum(
        writing.remove_friendships(statements, people, friends) for _, people, friends in parts
    )


def unlink(statements: Statements, names: pl.Series) -> None:
    """Remove all the friendships and links of ours among these people."""
    # Few people at a time, so that going round again does not revisit many who are done.
    for part in _parts("Removing friendships", len(names), PEOPLE_A_BATCH // 10):
        while (
            writing.unlink_people(statements, names[part].to_list(), OWNED, BATCH_SIZE)
            == BATCH_SIZE
        ):
            pass


def remove_people(
    statements: Statements,
    names: pl.Series,
    owned: writing.Owned,
    rules: Sequence[str] = (),
    forecast: bool = False,
) -> list[str]:
    """Return who was kept."""
    parts = _parts("Checking people" if forecast else "Removing people", len(names), PEOPLE_A_BATCH)
    lists = (names[part].to_list() for part in parts)
    return [
        name
        for some in lists
        for name in writing.remove_people(statements, some, owned, rules, forecast)
    ]


def remove_attributes(statements: Statements, names: list[str], attributes: Iterable[str]) -> None:
    if nothing := dict.fromkeys(attributes):
        for part in _parts("Removing attributes", len(names), PEOPLE_A_BATCH // 4):
            writing.set_attributes(
                statements, names[part], [nothing] * len(names[part]), force=False
            )
