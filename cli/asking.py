"""The commands that print rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, cast

import typer

from graphfriends.cli.options import Cluster, Destination, Source, refuse_given
from graphfriends.cli.talk import say
from graphfriends.formats.output import Output
from graphfriends.model.errors import BadUsage
from graphfriends.model.listing import split
from graphfriends.model.rankings import LEARNED, RANKINGS, Rank
from graphfriends.model.requests import CommonRequest, Fill, Pairs, SuggestKeywords, SuggestRequest
from graphfriends.model.table import (
    FRIEND_COLUMNS,
    SCORE_COLUMNS,
    Columns,
    Table,
    shown_columns,
    shown_title,
)
lazy from graphfriends import FriendGraph
lazy from graphfriends.cli.cluster import run_on_spark

Everyone = Annotated[bool, typer.Option("--all", help="Run the job on the whole graph.")]


Show = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Add these attributes as columns.")
]
RankOption = Annotated[
    Rank, typer.Option(metavar="RANK", help=f"{', '.join(RANKINGS)} or {LEARNED}.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="With --rank learned: use this model, not the stored one."),
]


@dataclass(frozen=True)
class Choice:
    """The options that `FriendGraph.suggest` takes under the same names."""

    min_mutual: Annotated[
        int, typer.Option(min=1, metavar="N", help="The fewest mutual friends.")
    ] = 1
    rank: RankOption = "mutual"
    model: ModelOption = None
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
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILTER", help="Suggest only people who pass this, as in age>=18. Repeatable."
        ),
    ] = None
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="ATTRIBUTE", help="Suggest only people who share the person's value."),
    ] = None
    fill: Annotated[
        Fill | None,
        typer.Option(help="Top up a short list with the best-connected, or with people alike."),
    ] = None
    offset: Annotated[
        int, typer.Option(min=0, metavar="N", help="Skip so many, for the next page.")
    ] = 0
    show: Show = None

    def keywords(self) -> SuggestKeywords:
        given = vars(self) | {"same": split(*self.same or ()), "show": split(*self.show or ())}
        return cast(SuggestKeywords, {k: v for k, v in given.items() if v not in (None, [])})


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
        run_on_spark(replace(request, via=via), cluster, source, destination)
        return
    output = destination.chosen(*source.paths, *choice.exclude_pairs or (), choice.model)
    with source.open(check_loads=not everyone) as graph:
        if not people:
            graph.suggest_all(
                limit, via=via, output=destination.path, format=output.format, **options
            )
            return
        found = graph.suggest_each(people, limit, **options)
        rows = [
            {"person": person, "position": position, "suggestion": one.name, **vars(one)}
            | _as_shown(one.attributes)
            for person, suggestions in found.items()
            for position, one in enumerate(suggestions, 1 + choice.offset)
        ]
        write_rows(output, graph, request.columns, rows)
    for person, suggestions in found.items():
        if not suggestions:
            advice = "" if choice.fill or choice.offset else " --fill popular would add some."
            say(f"No {'more ' * bool(choice.offset)}suggestions for {person}.{advice}")


def score(
    people: Annotated[
        list[str] | None,
        typer.Argument(metavar="ME OTHER...", help="A person, and others.", show_default=False),
    ] = None,
    pairs_from: Annotated[
        str | None, typer.Option(metavar="FILE", help="Score each pair in this file.")
    ] = None,
    rank: RankOption = "mutual",
    model: ModelOption = None,
    *,
    source: Source,
    destination: Destination,
) -> None:
    """How given people stand to each other: their relation, mutual friends and score."""
    if bool(people) == bool(pairs_from) or (people and len(people) < 2):
        raise BadUsage(
            "Name a person and others, as in `graphfriends score Lily Tom Jim`, or pass "
            "--pairs-from FILE; not both."
        )
    output = destination.chosen(*source.paths, pairs_from, model)
    with source.open() as graph:
        rows = (
            graph.score(*people, rank=rank, model=model)
            if people
            else graph.score_pairs(pairs_from, rank=rank, model=model)
        )
        write_rows(output, graph, SCORE_COLUMNS, map(vars, rows))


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
    show: Show = None,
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
    if everyone:
        refuse_given("--all", show=show)
    request = CommonRequest(pairs or "friends", min_mutual or 0)
    if cluster.is_used(everyone, source, destination):
        run_on_spark(request, cluster, source, destination)
        return
    if people:
        refuse_given("named people; it needs --all", pairs=pairs, min_mutual=min_mutual)
    output = destination.chosen(*source.paths)
    with source.open(check_loads=not everyone) as graph:
        if not people:
            graph.common_all(**vars(request), output=destination.path, format=output.format)
            return
        advice = " `graphfriends path` finds a chain of friends between them." * (len(people) == 2)
        if_none = f"They have no friend in common.{advice}"
        _write_friends(output, graph, graph.common(*people), show, if_none)


def friends(
    person: Annotated[str, typer.Argument(metavar="PERSON")],
    show: Show = None,
    *,
    source: Source,
    destination: Destination,
) -> None:
    """A person's friends."""
    output = destination.chosen(*source.paths)
    with source.open() as graph:
        _write_friends(output, graph, graph.friends(person), show, f"{person} has no friends yet.")


def export(source: Source, destination: Destination) -> None:
    """Every friendship once, in a form that `load` reads back."""
    output = destination.chosen(*source.paths, is_export=True)
    with source.open(check_loads=False) as graph:
        graph.export(destination.path, output.format)


def write_rows(
    output: Output, graph: FriendGraph, columns: Columns, rows: Iterable[dict[str, Any]]
) -> None:
    output.write(replace(Table.of(columns, rows), display_names=graph.display_names))


def _as_shown(attributes: Mapping[str, object]) -> dict[str, object]:
    return {shown_title(name): value for name, value in attributes.items()}


def _write_friends(
    output: Output, graph: FriendGraph, names: list[str], show: list[str] | None, if_none: str
) -> None:
    shown = split(*show or ()) or []
    values = graph.attributes(names, shown) if shown else {name: {} for name in names}
    rows = ({"friend": name, **_as_shown(theirs)} for name, theirs in values.items())
    write_rows(output, graph, FRIEND_COLUMNS | shown_columns(shown), rows)
    if not names:
        say(if_none)
