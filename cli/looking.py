"""The commands for looking around a graph."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated
lazy from pathlib import Path

import typer

from graphfriends.cli.asking import Choice, Show, write_rows
from graphfriends.cli.options import Destination, Source, refuse_given
from graphfriends.cli.talk import result, say
from graphfriends.formats.escaping import inert
from graphfriends.model.listing import split
from graphfriends.model.requests import Sort, SuggestRequest
from graphfriends.model.results import Stats
from graphfriends.model.table import PATH_COLUMNS, Table
from graphfriends.model.words import counted
lazy from graphfriends.loader.reader.overlap import refuse_output_in_input
lazy from graphfriends.picture.picture import check_picture_file


def path(
    person: Annotated[str, typer.Argument(metavar="A")],
    other: Annotated[str, typer.Argument(metavar="B")],
    *,
    source: Source,
    destination: Destination,
) -> None:
    """The shortest chain of friends from one person to another."""
    output = destination.chosen(*source.paths)
    with source.open() as graph:
        chain = graph.path(person, other)
        rows = ({"position": place, "person": name} for place, name in enumerate(chain, 1))
        write_rows(output, graph, PATH_COLUMNS, rows)
    if not chain:
        say("No chain of friends joins them.")


def people(
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="FILTER", help="Only those who pass this, as in age>=18. Repeatable."),
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Only those with no friends.")] = False,
    sort: Annotated[Sort, typer.Option(help="By name, or the best connected first.")] = "name",
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="The most rows; 0 for all.")] = 0,
    show: Show = None,
    *,
    source: Source,
    destination: Destination,
) -> None:
    """Everyone, with their number of friends."""
    output = destination.chosen(*source.paths)
    with source.open(check_loads=False) as graph:
        graph.people(
            only=only or (),
            alone=alone,
            sort=sort,
            limit=limit,
            show=split(*show or ()) or (),
            output=destination.path,
            format=output.format,
        )


def draw(
    person: Annotated[
        str | None, typer.Argument(metavar="A", help="Without one, the whole graph.")
    ] = None,
    other: Annotated[
        str | None, typer.Argument(metavar="B", help="With A, what joins the two.")
    ] = None,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="An .html or an .svg file.")
    ],
    color_by: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Colour people by this.")
    ] = None,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="Suggestions to draw, up to 30.")
    ] = SuggestRequest.limit,
    choice: Choice,
    source: Source,
) -> None:
    """A picture of a person's friends and suggestions, of two people, or of everyone."""
    check_picture_file(Path(output))
    read = [*source.paths, *(choice.exclude_pairs or ()), choice.model]
    refuse_output_in_input(Path(output), filter(None, read))
    if source.files:
        refuse_given("--from", exclude_relationship=choice.exclude_relationship)
    with source.open(check_loads=person is not None) as graph:
        options = choice.keywords()
        picture = graph.draw(
            person, other, limit=limit, color_by=color_by, output=output, **options
        )
    say(" ".join([inert(f"Wrote {output}."), *picture.left_out]))


def stats(source: Source, destination: Destination) -> None:
    """The graph's people and groups, and the most rows that each --all job would write."""
    output = destination.chosen(*source.paths)
    with source.open() as graph:
        found = graph.stats()
    if output.is_table_on_terminal:
        for line in _in_words(found):
            result(line)
    else:
        output.write(replace(Table.of_records([found]), is_one_record=True))


def _in_words(found: Stats) -> Iterator[str]:
    def people(count: int) -> str:
        return counted(count, "person", "people")

    yield f"{people(found.people)} and {counted(found.friendships, 'friendship')}."
    if found.groups > 1:
        yield (
            f"They form {found.groups:,} groups that no friendship joins. The largest has "
            f"{people(found.largest_group)}."
        )
    elif found.groups:
        yield f"Chains of friends join {people(found.largest_group)} in one group."
    if found.people_alone:
        alone = counted(found.people_alone, "person has", "people have")
        yield f"{alone} no friends: `graphfriends people --alone` says who."
    yield (
        f"Friends a person: {found.mean_friends:,.1f} on average, {found.median_friends:,g} at the "
        f"median, {found.max_friends:,} at most."
    )
    yield ""
    yield "The most rows that each job could write:"
    jobs = {
        "suggest --all": found.suggest_all_rows,
        "suggest --all --limit 0": found.suggest_all_unlimited_rows,
        "common --all": found.common_friends_rows,
        "common --all --pairs any": found.common_any_rows,
    }
    for job, rows in jobs.items():
        yield f"  {job:26}{rows:>{len(f'{max(jobs.values()):,}')},}"
