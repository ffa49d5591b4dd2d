"""The commands that write. Each says where it wrote."""

from typing import Annotated

import typer

from graphfriends.cli.options import (
    Connection,
    Reading,
    Yes,
    refuse_given,
    warn_of_unfinished_loads,
)
from graphfriends.cli.talk import confirm, result, say
from graphfriends.formats.escaping import inert
from graphfriends.model.results import LoadReport, Removed
from graphfriends.model.words import counted

A = Annotated[str, typer.Argument(metavar="A")]
B = Annotated[str, typer.Argument(metavar="B")]


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def load(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Files, folders, or - for standard input.")
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only report, with no database.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="Make the graph equal to the files. Asks before removing over a tenth of it.",
        ),
    ] = False,
    max_removed: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            parser=_share,
            help="With --replace: remove up to this share (0.25 or 25%) unasked, and never more.",
        ),
    ] = None,
    yes: Yes = False,
    *,
    reading: Reading,
    connection: Connection,
) -> None:
    """Add the people and friendships in some files."""
    if dry_run:
        from graphfriends import FriendGraph

        refuse_given(
            "--dry-run, which compares with no database", replace=replace, max_removed=max_removed
        )
        report = FriendGraph.inspect(*files, **reading.keywords())
        _show(report)
        for person, friend in report.sample:
            result(f"  {person} -- {friend}")
        result("Nothing was written.")
        return
    keywords = reading.keywords()
    with connection.open(check_loads=False) as graph:
        report = graph.load(
            *files,
            replace=replace,
            confirm=lambda warning: confirm(warning, yes),
            max_removed=max_removed,
            **keywords,
        )
        _show(report)
        result(f"Added {_sizes(report.new_people or 0, report.new_friendships or 0)} to {graph}.")
        if report.removed:
            result(f"Removed {_removal(report.removed)}")
        warn_of_unfinished_loads(graph)


def add(person: A, friend: B, connection: Connection) -> None:
    """Add one friendship, and its people if they are new."""
    with connection.open() as graph:
        state = "now" if graph.add(person, friend) else "already"
        result(f"{person} and {friend} are {state} friends in {graph}.")


def remove(person: A, friend: B, connection: Connection) -> None:
    """Remove one friendship. Both people stay."""
    with connection.open() as graph:
        state = "are no longer" if graph.remove(person, friend) else "were not"
        result(f"{person} and {friend} {state} friends in {graph}.")


def dismiss(
    person: A,
    other: B,
    undo: Annotated[bool, typer.Option("--undo", help="Take the dismissal back.")] = False,
    *,
    connection: Connection,
) -> None:
    """Never suggest B to A."""
    with connection.open() as graph:
        graph.dismiss(person, other, undo=undo)
        result(f"{other} {'may' if undo else 'will not'} be suggested to {person} in {graph}.")


def forget(
    person: Annotated[str, typer.Argument(metavar="PERSON")],
    yes: Yes = False,
    *,
    connection: Connection,
) -> None:
    """Erase one person, with all their relationships and properties."""
    with connection.open() as graph:
        graph.check_writable()
        friendships = counted(len(graph.friends(person)), "friendship")
        confirm(
            f"This erases {person}, with {friendships} and all else of theirs, from {graph}.", yes
        )
        graph.forget(person)
        result(f"Erased {person} from {graph}.")


def clear(yes: Yes = False, *, connection: Connection) -> None:
    """Erase the friend graph. People who carry other data stay."""
    with connection.open(check_loads=False) as graph:
        graph.check_writable()
        confirm(f"This erases every person, friendship and dismissal from {graph}.", yes)
        result(f"From {graph}, removed {_removal(graph.clear())}")


def accept(connection: Connection) -> None:
    """Take the graph as it is after a load that was cut short."""
    with connection.open(check_loads=False) as graph:
        count = graph.accept()
        result(f"Gave up {counted(count, 'unfinished load')} in {graph}. The graph is unchanged.")


def _sizes(people: int, friendships: int) -> str:
    return f"{counted(people, 'person', 'people')} and {counted(friendships, 'friendship')}"


def _removal(removed: Removed) -> str:
    kept = counted(removed.kept_people, "person who has", "people who have")
    sizes = _sizes(removed.people, removed.friendships)
    return f"{sizes}." + (f" Kept {kept} other data." if removed.kept_people else "")


def _show(report: LoadReport) -> None:
    for note in report.notes:
        say(inert(note))
    left_out = (
        counted(report.repeats, "repeat"),
        counted(report.self_friendships, "self-friendship"),
    )
    result(f"Read {_sizes(report.people, report.friendships)} ({', '.join(left_out)}).")
