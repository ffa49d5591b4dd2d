"""The commands that print rows."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, cast

import typer

from graphfriends.cli.options import Cluster, Destination, Source, refuse_given
from graphfriends.cli.talk import say
from graphfriends.formats.output import Output
from graphfriends.model.errors import BadUsage
from graphfriends.model.rankings import RANKINGS, Rank
from graphfriends.model.requests import CommonRequest, Fill, Pairs, SuggestKeywords, SuggestRequest
from graphfriends.model.table import FRIEND_COLUMNS, Kind, Table

Everyone = Annotated[bool, typer.Option("--all", help="Run the job on the whole graph.")]


RANKS = list(RANKINGS)


@dataclass(frozen=True)
class Choice:
    """The options that `FriendGraph.suggest` takes under the same names."""

    min_mutual: Annotated[
        int, typer.Option(min=1, metavar="N", help="The fewest mutual friends.")
    ] = 1
    rank: Annotated[
        Rank,
        typer.Option(metavar="RANK", help=f"{', '.join(RANKS[:-1])} or {RANKS[-1]}."),
    ] = "mutual"
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Never suggest this person. Repeatable."),
    ] = None
    exclude_pairs: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Never suggest these pairs to each other. Repeatable."),
    ] = None
    exclude_relationship: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TYPE", help="Never suggest people joined by this type, either way. Repeatable."
        ),
    ] = None
    fill: Annotated[
        Fill | None, typer.Option(help="Top up a short list with the best-connected.")
    ] = None

    def keywords(self) -> SuggestKeywords:
        return cast(SuggestKeywords, {k: v for k, v in vars(self).items() if v not in (None, [])})


def suggest(
    people: Annotated[
        list[str] | None,
        typer.Argument(metavar="PERSON", help="One or more people.", show_default=False),
    ] = None,
    everyone: Everyone = False,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="Suggestions a person; 0 for all. Default: 10, or 0 with --all --format hadoop.",
            show_default=False,
        ),
    ] = None,
    *,
    choice: Choice,
    via: Annotated[
        bool, typer.Option("--via", help="With --all, list the mutual friends too.")
    ] = False,
    source: Source,
    destination: Destination,
    cluster: Cluster,
) -> None:
    """Whom a person should meet: friends of friends who are not yet friends."""
    if bool(people) == everyone:
        raise BadUsage("Name a person, as in `graphfriends suggest Lily`, or pass --all; not both.")
    if limit is None:
        is_unlimited = everyone and destination.format == "hadoop" and not choice.fill
        limit = 0 if is_unlimited else SuggestRequest.limit
    options = choice.keywords()
    request = SuggestRequest.of(limit, True, **options)  # so that a mistake shows before any work
    if source.files:
        refuse_given("--from", exclude_relationship=choice.exclude_relationship)
    if cluster.is_used(everyone, source, destination):
        from graphfriends.cli.cluster import run_on_spark

        run_on_spark("suggest_all", cluster, source, destination, limit=limit, via=via, **options)
        return
    output = destination.chosen(source.files, choice.exclude_pairs)
    with source.open(check_loads=not everyone) as graph:
        if not people:
            graph.suggest_all(
                limit, via=via, output=destination.path, format=output.format, **options
            )
            return
        found = graph.suggest_each(people, limit, **options)
    rows = [
        {"person": person, "position": position, "suggestion": one.name, **vars(one)}
        for person, suggestions in found.items()
        for position, one in enumerate(suggestions, 1)
    ]
    output.write(Table.of(request.columns, rows))
    for person, suggestions in found.items():
        if not suggestions:
            say(
                f"No suggestions for {person}."
                + ("" if choice.fill else " --fill popular would add some.")
            )


def common(
    people: Annotated[
        list[str] | None,
        typer.Argument(metavar="PERSON", help="Two or more people.", show_default=False),
    ] = None,
    everyone: Everyone = False,
    pairs: Annotated[
        Pairs | None,
        typer.Option(
            help="With --all: every friendship (the default), or any pair with a common friend."
        ),
    ] = None,
    min_mutual: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="With --all: the fewest common friends.")
    ] = None,
    *,
    source: Source,
    destination: Destination,
    cluster: Cluster,
) -> None:
    """The friends that two or more people share."""
    if bool(people) == everyone or (people and len(people) < 2):
        raise BadUsage(
            "Name two people, as in `graphfriends common Lily Tom`, or pass --all; not both."
        )
    request = CommonRequest(pairs or "friends", min_mutual or 0)
    if cluster.is_used(everyone, source, destination):
        from graphfriends.cli.cluster import run_on_spark

        run_on_spark("common_all", cluster, source, destination, **vars(request))
        return
    if people:
        refuse_given("named people; it needs --all", pairs=pairs, min_mutual=min_mutual)
    output = destination.chosen(source.files)
    with source.open(check_loads=not everyone) as graph:
        if not people:
            graph.common_all(**vars(request), output=destination.path, format=output.format)
            return
        shared = graph.common(*people)
    _write_friends(output, shared, "They have no friend in common.")


def friends(
    person: Annotated[str, typer.Argument(metavar="PERSON")],
    source: Source,
    destination: Destination,
) -> None:
    """A person's friends."""
    output = destination.chosen(source.files)
    with source.open() as graph:
        found = graph.friends(person)
    _write_friends(output, found, f"{person} has no friends yet.")


def export(source: Source, destination: Destination) -> None:
    """Every friendship once, in a form that `load` reads back."""
    output = destination.chosen(source.files)
    with source.open(check_loads=False) as graph:
        graph.export(destination.path, output.format)


def stats(source: Source, destination: Destination) -> None:
    """The graph's size, and the most rows that each --all job would write."""
    output = destination.chosen(source.files)
    with source.open() as graph:
        output.write(replace(_records([graph.stats()]), is_one_record=True))


def evaluate(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Suggestions a person.")] = 10,
    hide: Annotated[float, typer.Option(help="The share of friendships to hide.")] = 0.1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Chooses which are hidden.")] = 1,
    *,
    source: Source,
    destination: Destination,
) -> None:
    """Which ranking suits this graph: hides some friendships, and counts how many each finds."""
    output = destination.chosen(source.files)
    with source.open(check_loads=False) as graph:
        output.write(_records(graph.evaluate(limit, hide, seed)))


def _write_friends(output: Output, names: list[str], if_none: str) -> None:
    output.write(Table.of(FRIEND_COLUMNS, ({"friend": name} for name in names)))
    if not names:
        say(if_none)


def _records(results: list[Any]) -> Table:
    rows = list(map(asdict, results))
    kinds = {str: Kind.NAME, int: Kind.COUNT, float: Kind.SCORE}
    columns = {title: kinds[type(value)] for title, value in rows[0].items()}
    return Table.of(columns, rows)
