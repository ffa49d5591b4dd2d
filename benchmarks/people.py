"""What attributes, rules, links and dates cost, and how well `--fill similar` serves a newcomer."""

import os
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from measure import WORK, command, file_of, graph_of, heading, new_home, ratio, row, timed

from graphfriends import FriendGraph

FILTER = "last_seen>=2026-07-01"  # about half pass


def people_file(name):
    """Five attributes: 15% are private, and 10% undiscoverable."""
    names, rng = graph_of(name).names, np.random.default_rng(1)
    days = np.datetime64("2026-01-01") + rng.integers(365, size=len(names))
    columns = {
        "id": names,
        "name": "Member " + names,
        "city": "City " + pl.Series(rng.zipf(1.5, len(names)) % 500).cast(pl.String),
        "last_seen": days,
        "discoverable": rng.random(len(names)) > 0.1,
        "friends_visible": rng.random(len(names)) > 0.15,
    }
    pl.DataFrame(columns).write_csv(file := WORK / f"{name}-people.csv")
    return file


def dated_file(name):
    titles = ["user_id", "friend_id"]
    pairs = pl.read_csv(file_of(name), separator="\t", has_header=False, new_columns=titles)
    seconds = np.random.default_rng(2).integers(1_500_000_000, 1_790_000_000, len(pairs))
    dated = pairs.with_columns(created_at=pl.from_epoch(pl.Series(seconds)))
    dated.write_csv(file := WORK / f"{name}-dated.csv", datetime_format="%F %T")
    return file


def some_pairs(name, count, seed):
    names, rng = graph_of(name).names, np.random.default_rng(seed)
    ends = rng.choice(len(names), (2, count))
    return [pair for pair in zip(names[ends[0]], names[ends[1]], strict=True) if len(set(pair)) > 1]


def side_by_side(people, *questions):
    """Return each one's median. They take turns, after a round that warms the server."""
    times = [[timed(partial(ask, one))[0] for ask in questions] for one in people * 2]
    return [median(column) for column in zip(*times[len(people) :], strict=True)]


def people():
    heading("Work", "Time", "Beside", "Its time", "Ratio")
    askers = [pair[0] for pair in some_pairs("medium", 3000, 3)]
    everyone = ["suggest", "--all", "-o", WORK / "out.parquet"]
    with (
        new_home() as plain_home,
        FriendGraph.open() as plain,
        new_home() as home,
        FriendGraph.open() as graph,
    ):
        plain.load(file_of("medium"))
        graph.load(file_of("medium"), people=people_file("medium"))
        for seed, kind in enumerate(("blocks", "requests", "dismissals")):
            graph.load(some_pairs("medium", 16_667, seed), kind=kind)
        for title, only in (("rules and links", []), ("those and a filter", FILTER)):
            without, time = side_by_side(askers, plain.suggest, partial(graph.suggest, only=only))
            row(
                f"`suggest` with {title}",
                time,
                "without",
                without,
                ratio(time / without, at_most=1.5),
            )
        for title, arguments in (("suggest", ["suggest", askers[0]]), ("suggest --all", everyone)):
            times = []
            for where, more in ((home, ["--only", FILTER]), (plain_home, [])):
                os.environ["GRAPHFRIENDS_HOME"] = str(where.path)
                times.append(command(*arguments, *more, repeats=5).seconds)
            row(
                f"The command `{title}`, with all",
                times[0],
                "without",
                times[1],
                ratio(times[0] / times[1], at_most=1.5),
            )

        others = askers[:50]
        loop, badges = side_by_side(
            askers[50:250],
            lambda me: [plain.common(me, o) for o in others],
            lambda me: plain.score(me, others),
        )
        row("`score` of 50 people", badges, "50 times `common`", loop, ratio(loop / badges, 10))
        bulk = timed(partial(plain.load, some_pairs("medium", 50_000, 4), kind="dismissals"))[0]
        loop = timed(lambda: [plain.dismiss(*pair) for pair in some_pairs("medium", 50_000, 5)])[0]
        row("50,000 dismissals", bulk, "a loop of `dismiss`", loop, ratio(loop / bulk, 20))


def people_large():
    heading("Work", "Time", "Beside", "Its time", "Ratio")
    file, first_load = WORK / "large.backup", None
    with_all = [dated_file("large"), "--since", "created_at", "--people", people_file("large")]
    for title, arguments in (
        ("large", [file_of("large")]),
        ("large with attributes and dates", with_all),
    ):
        with new_home():
            load = command("load", *arguments).seconds
            if first_load:
                row(
                    f"First load, {title}",
                    load,
                    "without",
                    first_load,
                    ratio(load / first_load, at_most=2),
                )
                row("The same again", command("load", *arguments).seconds, "", "", "")
            first_load = load
            export = command("export", "-o", WORK / "out.parquet", repeats=2).seconds
            backup = command("backup", file, repeats=2).seconds
            row(f"`backup`, {title}", backup, "`export`", export, ratio(backup / export, at_most=2))
            restore = command("restore", file, "--yes").seconds
            row(
                "`restore` over it",
                restore,
                "its first load",
                load,
                ratio(restore / load, at_most=2),
            )


def newcomers():
    """The scoring was chosen on this graph, with the seeds 0 to 3."""
    public = Path(os.environ["GRAPHFRIENDS_DATA"], "public")
    whole = FriendGraph.from_files(public / "JohnsHopkins55.friends.csv.gz")
    pairs = whole.export()
    heading("Seed", "`--fill similar`", "`--fill popular`", "Ratio")
    for seed in (10, 11, 12):
        new = list(
            map(str, np.random.default_rng(seed).choice(whole.stats().people, 300, replace=False))
        )
        rest = pairs.filter(~pl.col("person").is_in(new), ~pl.col("friend").is_in(new))
        graph = FriendGraph.from_files(rest, people=public / "JohnsHopkins55.people.csv.gz")
        similar, popular = (
            sum(
                one.name in whole.friends(person)
                for person in new
                for one in graph.suggest(person, fill=fill)
            )
            / (10 * len(new))
            for fill in ("similar", "popular")
        )
        row(seed, f"{similar:.3f}", f"{popular:.3f}", ratio(similar / popular, 2.5))
