"""The groups of options that several commands share."""

import dataclasses
import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, cast

import typer

from graphfriends.cli.talk import say
from graphfriends.formats.files import is_closed_pipe
from graphfriends.formats.output import Format, Output
from graphfriends.loader.reader.options import InputKeywords, Layout, OneSided
from graphfriends.loader.reader.overlap import refuse_output_in_input
from graphfriends.model.conditions import conditions_in
from graphfriends.model.errors import BadUsage, NoGraph
from graphfriends.model.listing import split
from graphfriends.server.home import Home
lazy from graphfriends import FriendGraph
lazy from graphfriends.cli.startup import import_driver
lazy from graphfriends.server.connection import login


def option(panel: str, help: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(
        *flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False
    )


_database, _input, _output = (
    functools.partial(option, panel) for panel in ("Database", "Input", "Output")
)

HomeOption = Annotated[
    str | None,
    _database(
        "The folder of a private Neo4j; each holds one graph (GRAPHFRIENDS_HOME).", metavar="DIR"
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


@dataclass(frozen=True)
class Place:
    home: HomeOption = None

    def chosen(self) -> Home:
        return Home(self.home)


@dataclass(frozen=True)
class Connection:
    home: HomeOption = None
    uri: Annotated[
        str | None,
        _database("A Neo4j to use in place of the private one (NEO4J_URI).", metavar="URI"),
    ] = None
    user: Annotated[
        str | None,
        _database("Its user (NEO4J_USERNAME). The password is NEO4J_PASSWORD.", metavar="NAME"),
    ] = None
    database: Annotated[str | None, _database("Its database (NEO4J_DATABASE).", metavar="NAME")] = (
        None
    )
    label: Annotated[
        str | None, _database("Read your own graph: its label for Person.", metavar="NAME")
    ] = None
    relationship: Annotated[
        str | None, _database("Its relationship type for FRIEND.", metavar="TYPE")
    ] = None
    key: Annotated[str | None, _database("Its property for name.", metavar="NAME")] = None

    @contextmanager
    def open(
        self, check_loads: bool = True, may_be_new: bool = False, **how: Any
    ) -> Iterator[FriendGraph]:
        if self.home is not None:
            refuse_given("--home", uri=self.uri, user=self.user)
            if not (may_be_new or Home(self.home).neo4j.is_dir()):
                raise NoGraph(
                    f"{self.home} holds no graph. `graphfriends load FILE --home DIR` makes one."
                )
        import_driver()
        given = {name: value for name, value in vars(self).items() if name != "user"}
        auth = login(self.user) if self.user else None
        with FriendGraph.open(auth=auth, **given, **how) as graph:
            if check_loads:
                warn_of_unfinished_loads(graph, self.home)
            yield graph


def warn_of_unfinished_loads(graph: FriendGraph, home: str | None) -> None:
    for command in graph.unfinished_loads():
        say(
            "A load is unfinished, so answers may be incomplete. Unless it is still running, "
            f"finish it with: {command}{Home(home).as_option}"
        )


@dataclass(frozen=True)
class Reading:
    layout: Annotated[
        Layout | None, _input("One friendship a row, or a person and their friends.")
    ] = None
    columns: Annotated[
        str | None,
        _input("The person's column and the friends', by name or from 1.", metavar="A,B"),
    ] = None
    header: Annotated[
        bool | None, _input("Whether the first row names the columns.", "--header/--no-header")
    ] = None
    where: Annotated[
        list[str] | None,
        _input(
            "Keep only such rows; also !=, <, <=, > and >=. Repeatable.", metavar="COLUMN=VALUE"
        ),
    ] = None
    encoding: Annotated[
        str | None, _input("For text that is not UTF-8, such as cp1252.", metavar="NAME")
    ] = None

    one_sided: Annotated[
        OneSided | None, _input("What to do with a friendship that only one side lists.")
    ] = None
    sheet: Annotated[str | None, _input("Read only this sheet of a workbook.", metavar="NAME")] = (
        None
    )
    missing: Annotated[
        list[str] | None, _input("This word, such as None, is nobody. Repeatable.", metavar="WORD")
    ] = None

    since: Annotated[
        str | None, _input("The column that says when each friendship began.", metavar="COLUMN")
    ] = None
    people_files: Annotated[
        list[str] | None,
        _input(
            "A row for each person: an id, and attributes. Repeatable.", "--people", metavar="FILE"
        ),
    ] = None
    id: Annotated[str | None, _input("With --people: the id's column.", metavar="COLUMN")] = None
    attributes: Annotated[
        str | None,
        _input(
            "With --people: take only these, and the rules. `train` learns from them.",
            metavar="A,B",
        ),
    ] = None

    def given(self) -> dict[str, Any]:
        return {name.removesuffix("_files"): value for name, value in vars(self).items()}

    def keywords(self) -> InputKeywords:
        conditions_in(self.where or ())  # so that a mistake shows before any work is done
        lists = {"columns": split(self.columns), "attributes": split(self.attributes)}
        return cast(InputKeywords, self.given() | lists | {"people": self.people_files or None})


@dataclass(frozen=True)
class Source:
    """A database, or files."""

    connection: Connection
    reading: Reading
    files: Annotated[
        list[str] | None,
        _input("Answer from this file, with no database. Repeatable.", "--from", metavar="FILE"),
    ] = None

    @property
    def paths(self) -> list[str]:
        return [*(self.files or ()), *(self.reading.people_files or ())]

    def check(self) -> None:
        if self.files:
            refuse_given("--from", **vars(self.connection))
        else:
            refuse_given("a database; add --from FILE", **self.reading.given())

    @contextmanager
    def open(self, check_loads: bool = True, **how: Any) -> Iterator[FriendGraph]:
        """The whole-graph jobs make their own check of loads. `how` is for a database."""
        self.check()
        if self.files:
            yield FriendGraph.from_files(*self.files, **self.reading.keywords())
        else:
            with self.connection.open(check_loads, **how) as graph:
                yield graph


@dataclass(frozen=True)
class Destination:
    format: Annotated[
        Format | None,
        _output(
            "table, tsv, csv, json, jsonl, hadoop, parquet, xlsx or, for export, graphml. "
            "By default a table on a terminal, otherwise TSV.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None
    output: Annotated[
        str | None,
        _output(
            "Write this file, whole or not at all, in the format of its extension.",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ] = None

    @property
    def path(self) -> str:
        return self.output or "-"

    def chosen(self, *inputs: str | None, is_export: bool = False) -> Output:
        output = Output.choose(self.path, self.format, is_export)
        refuse_output_in_input(output.path, filter(None, inputs))
        return output


@dataclass(frozen=True)
class Cluster:
    spark: Annotated[
        str | None,
        option(
            "Spark",
            "With --all and --from: run on this Spark master, into the folder --output.",
            metavar="MASTER",
        ),
    ] = None
    overwrite: Annotated[
        bool, option("Spark", "Replace that folder if it exists.", "--overwrite")
    ] = False

    def is_used(self, everyone: bool, source: Source, destination: Destination) -> bool:
        source.check()
        if self.spark is None:
            refuse_given("a job on one machine", overwrite=self.overwrite)
        elif not (everyone and source.files and destination.output):
            raise BadUsage("--spark needs --all, --from PATH and --output PATH.")
        return self.spark is not None


def refuse_given(context: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value != [] and (value is not False or name == "header"):
            raise BadUsage(f"--{name.replace('_', '-')} does not go with {context}.")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a group as one argument, while typer sees the options in it."""

    def is_group(parameter: inspect.Parameter) -> bool:
        return dataclasses.is_dataclass(parameter.annotation)

    def flattened(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
        for parameter in inspect.signature(function).parameters.values():
            if is_group(parameter):
                yield from flattened(parameter.annotation)
            else:
                yield parameter.replace(kind=parameter.KEYWORD_ONLY)

    def called(function: Callable[..., Any], values: dict[str, Any]) -> Any:
        arguments = {
            name: called(parameter.annotation, values) if is_group(parameter) else values[name]
            for name, parameter in inspect.signature(function).parameters.items()
        }
        return function(**arguments)

    def run(**values: Any) -> None:
        try:
            called(command, values)
        except OSError as error:
            if not is_closed_pipe(error):  # as after `| head`: the reader has all that it wants
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    parameters = list(flattened(command))
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
