"""The commands that write or save a whole graph. Each says where."""

from collections.abc import Iterator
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
from graphfriends.model.links import LinkKind
from graphfriends.model.results import Backup, LoadReport, Removed
from graphfriends.model.words import counted
lazy from graphfriends import FriendGraph

NAMES_LISTED = 20

File = Annotated[str, typer.Argument(metavar="FILE")]


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def load(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE", help="Files, folders, or - for standard input.", show_default=False
        ),
    ] = None,
    kind: Annotated[
        LinkKind | None,
        typer.Option(
            "--as", help="The pairs are no friendships, but these, from the first to the second."
        ),
    ] = None,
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
    files = files or []
    if dry_run:
        refuse_given(
            "--dry-run, which compares with no database", replace=replace, max_removed=max_removed
        )
        report = FriendGraph.inspect(*files, kind=kind, **reading.keywords())
        _show(report, kind)
        for person, friend in report.sample:
            result(f"  {person} -- {friend}")
        result("Nothing was written.")
        return
    keywords = reading.keywords()
    with connection.open(check_loads=False, may_be_new=True) as graph:
        report = graph.load(
            *files,
            kind=kind,
            replace=replace,
            confirm=lambda warning: confirm(warning, yes),
            max_removed=max_removed,
            **keywords,
        )
        _show(report, kind)
        for line in _changes(report, kind, str(graph)):
            result(line)
        if report.earlier_people and files and not (replace or kind):
            say(
                f"The graph already held {_people(report.earlier_people)}, and this load added to "
                "it. --replace keeps only what the files hold, and --home DIR keeps a graph apart."
            )
        warn_of_unfinished_loads(graph, connection.home)


def backup(file: File, connection: Connection) -> None:
    """Save all that graphfriends stored, while the database runs."""
    with connection.open(check_loads=False) as graph:
        say(inert(f"Saved {_contents(graph.backup(file))} from {graph} to {file}."))


def restore(file: File, yes: Yes = False, *, connection: Connection) -> None:
    """Put a backup in place of the graph."""
    with connection.open(check_loads=False, may_be_new=True) as graph:
        restored = graph.restore(file, confirm=lambda warning: confirm(warning, yes))
        result(f"Restored {_contents(restored)} to {graph}.")
        if restored.skipped_forgotten:
            result(f"Skipped {_people(restored.skipped_forgotten)} who had been forgotten since.")


def clear(yes: Yes = False, *, connection: Connection) -> None:
    """Erase the friend graph. People who carry other data stay."""
    with connection.open(check_loads=False) as graph:
        graph.check_writable()
        confirm(
            f"This erases every person, friendship, attribute and link from {graph}.",
            yes,
        )
        result(f"From {graph}, removed {_removal(graph.clear())}")


def accept(connection: Connection) -> None:
    """Take the graph as it is after a load that was cut short."""
    with connection.open(check_loads=False) as graph:
        count = graph.accept()
        result(f"Gave up {counted(count, 'unfinished load')} in {graph}. The graph is unchanged.")


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _sizes(people: int, friendships: int) -> str:
    return f"{_people(people)} and {counted(friendships, 'friendship')}"


def _contents(saved: Backup) -> str:
    links = f", with {saved.links:,} blocks, requests and dismissals" if saved.links else ""
    return _sizes(saved.people, saved.friendships) + links


def _removal(removed: Removed) -> str:
    sizes = f"{_sizes(removed.people, removed.friendships)}."
    if not removed.kept:
        return sizes
    kept = counted(removed.kept_people, "person who has", "people who have")
    more = f" and {removed.kept_people - NAMES_LISTED:,} more" * (
        removed.kept_people > NAMES_LISTED
    )
    return f"{sizes} Kept {kept} other data: {', '.join(removed.kept[:NAMES_LISTED])}{more}."


def _show(report: LoadReport, kind: LinkKind | None) -> None:
    for note in report.notes:
        say(inert(note))
    if kind:
        result(f"Read {counted(report.links, kind[:-1])} among {_people(report.people)}.")
        return
    left_out = (
        counted(report.repeats, "repeat"),
        counted(report.self_friendships, "self-friendship"),
    )
    result(f"Read {_sizes(report.people, report.friendships)} ({', '.join(left_out)}).")
    if report.dated_friendships:
        result(f"Read dates for {counted(report.dated_friendships, 'friendship')}.")
    if report.attributes:
        listed = (f"{name} ({held})" for name, held in report.attributes.items())
        result(f"Attributes: {', '.join(listed)}.")


def _changes(report: LoadReport, kind: LinkKind | None, where: str) -> Iterator[str]:
    if kind:
        links = counted(report.new_links or 0, kind[:-1])
        yield f"Added {links} and {_people(report.new_people or 0)} to {where}."
    else:
        yield f"Added {_sizes(report.new_people or 0, report.new_friendships or 0)} to {where}."
    if report.attributes:
        yield f"Changed the attributes of {_people(report.changed_people)}."
    if report.changed_dates:
        yield f"Changed the date of {counted(report.changed_dates, 'friendship')}."
    if report.removed:
        what = counted(report.removed_links, kind[:-1]) + "." if kind else _removal(report.removed)
        yield f"Removed {what}"
    if report.skipped_blocked:
        yield f"Skipped {counted(report.skipped_blocked, 'friendship')} that a block forbids."
    if report.skipped_forgotten:
        yield f"Skipped {_people(report.skipped_forgotten)} who had been forgotten."
    if report.skipped_unlisted:
        yield f"Skipped {_people(report.skipped_unlisted)} whom the file of people does not list."
