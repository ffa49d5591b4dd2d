"""Every command and every method, on a tiny graph and on two others, one ten times the other."""

from contextlib import suppress
from functools import partial

from measure import HERE, as_lists, command, generated, heading, new_home, row, shown, timed

from graphfriends import FriendGraph, UnknownPerson


def unknown(graph, name):
    with suppress(UnknownPerson):
        graph.suggest(name)


def visit(file, person, other):
    times = {}
    with new_home(), FriendGraph.open() as graph:
        times["load, new home"] = shown(command("load", file).seconds)
        steps = [
            (["load", file], partial(graph.load, file)),
            (["load", "--replace", file], partial(graph.load, file, replace=True)),
            (["load", "--dry-run", file], partial(FriendGraph.inspect, file)),
            (["suggest", person], partial(graph.suggest, person)),
            (["suggest", person, other], partial(graph.suggest_each, [person, other])),
            (
                ["suggest", "--rank=adamic-adar", person],
                partial(graph.suggest, person, rank="adamic-adar"),
            ),
            (["suggest", "--rank=jaccard", person], partial(graph.suggest, person, rank="jaccard")),
            (
                ["suggest", "--fill=popular", "--min-mutual=99", person],
                partial(graph.suggest, person, min_mutual=99, fill="popular"),
            ),
            (
                ["suggest", "--from", file, person],
                lambda: FriendGraph.from_files(file).suggest(person),
            ),
            (["common", person, other], partial(graph.common, person, other)),
            (["friends", person], partial(graph.friends, person)),
            (["suggest", "--all"], graph.suggest_all),
            (["common", "--all"], graph.common_all),
            (["export"], graph.export),
            (["stats"], graph.stats),
            (["evaluate"], graph.evaluate),
            (["add", person, other], partial(graph.add, person, other)),
            (["remove", person, other], partial(graph.remove, person, other)),
            (["dismiss", person, other], partial(graph.dismiss, person, other)),
            (["browser", person], partial(graph.browser_url, person)),
        ]
        for arguments, method in steps:
            title = " ".join(word for word in arguments if word not in (file, person, other))
            title += ", two people" * (arguments == ["suggest", person, other])
            method()  # the server plans each statement once
            times[title] = f"{shown(command(*arguments).seconds)} / {shown(timed(method)[0])}"
        times["unfinished_loads"] = "- / " + shown(timed(graph.unfinished_loads, 2)[0])
        times["unknown person"] = "- / " + shown(timed(partial(unknown, graph, person + "x"), 2)[0])
        forgetting = command("forget", "--yes", person).seconds
        times["forget"] = f"{shown(forgetting)} / {shown(timed(partial(graph.forget, other))[0])}"
        clearing = command("clear", "--yes").seconds
        graph.load(file)
        times["clear"] = f"{shown(clearing)} / {shown(timed(graph.clear)[0])}"
        for action in ("status", "logs", "password", "stop", "start"):
            times[f"server {action}"] = shown(command("server", action).seconds)
    return times


def after_growing(file):
    """For ten seconds the server keeps the plans that it made while the graph was tiny."""
    with new_home(), FriendGraph.open() as graph:
        graph.load(HERE.parent / "examples" / "friends.txt")
        graph.stats()
        graph.load(file)
        return shown(timed(graph.stats)[0])


def tour():
    sizes = ("20000 150000 --hub 6000 --seed 11", "200000 1500000 --hub 60000 --seed 12")
    columns = [visit(HERE.parent / "examples" / "friends.txt", "Lily", "LiLei")]
    columns += [visit(as_lists(generated(size + " --names")), "user17", "user18") for size in sizes]
    heading("Command / method", "8 people", "20,000 people", "200,000 people")
    for title in columns[0]:
        row(title, *(column[title] for column in columns))
    growing = after_growing(generated("40000 100000 --seed 13"))
    print(f"\nstats, just after growing from 8 people to 40,000: {growing}")
