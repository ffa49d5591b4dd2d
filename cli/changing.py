"""The commands that change one person or two. Each says where it wrote."""

from typing import Annotated

import typer

from graphfriends.cli.options import Connection, Yes
from graphfriends.cli.talk import confirm, result
from graphfriends.model.attributes import DISPLAY_NAME, Value, attribute_name, typed_in
from graphfriends.model.errors import BadUsage, UnknownPerson
from graphfriends.model.words import counted

A = Annotated[str, typer.Argument(metavar="A")]
B = Annotated[str, typer.Argument(metavar="B")]
Someone = Annotated[str, typer.Argument(metavar="PERSON")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def add(person: A, friend: B, connection: Connection) -> None:
    """Add one friendship, and its people if they are new."""
    with connection.open(may_be_new=True) as graph:
        state = "now" if graph.add(person, friend) else "already"
        result(f"{person} and {friend} are {state} friends in {graph}.")


def remove(person: A, friend: B, connection: Connection) -> None:
    """Remove one friendship. Both people stay."""
    with connection.open() as graph:
        state = "are no longer" if graph.remove(person, friend) else "were not"
        result(f"{person} and {friend} {state} friends in {graph}.")


def dismiss(person: A, other: B, undo: Undo = False, *, connection: Connection) -> None:
    """Never suggest B to A."""
    with connection.open() as graph:
        graph.dismiss(person, other, undo=undo)
        result(f"{other} {'may' if undo else 'will not'} be suggested to {person} in {graph}.")


def block(person: A, other: B, undo: Undo = False, *, connection: Connection) -> None:
    """A blocks B. That ends their friendship, and neither is suggested to the other."""
    with connection.open() as graph:
        has_changed = graph.block(person, other, undo=undo)
        states = (
            ("had not blocked", "no longer blocks") if undo else ("already blocks", "now blocks")
        )
        result(f"{person} {states[has_changed]} {other} in {graph}.")


def request(person: A, other: B, undo: Undo = False, *, connection: Connection) -> None:
    """A has asked to be B's friend. Until that ends, neither is suggested to the other."""
    with connection.open() as graph:
        if graph.request(person, other, undo=undo):
            result(
                f"{person}'s request to {other} is {'taken back' if undo else 'noted'} in {graph}."
            )
        elif undo:
            result(f"{person} had no request to {other} in {graph}.")
        else:
            relation = graph.score(person, other)[0].relation
            result(f"Nothing changed in {graph}: their relation is {relation!r} already.")


def set_(
    person: Someone,
    values: Annotated[
        list[str] | None, typer.Argument(metavar="KEY=VALUE...", show_default=False)
    ] = None,
    *,
    connection: Connection,
) -> None:
    """Set a person's attributes, adding them if they are new. An empty value removes one."""
    given: dict[str, Value] = {}
    for assignment in values or ():
        key, is_whole, text = map(str.strip, assignment.partition("="))
        if not is_whole or key in given:
            raise BadUsage(f"Give each attribute once, as KEY=VALUE, and not {assignment!r}.")
        given[key] = text if attribute_name(key) == DISPLAY_NAME else typed_in(text)
    with connection.open(may_be_new=True) as graph:
        state = "Changed" if graph.set_person(person, **given) else "Nothing changed for"
        result(f"{state} {person} in {graph}.")


def forget(person: Someone, yes: Yes = False, *, connection: Connection) -> None:
    """Erase one person, with all their relationships and properties. Later loads skip them."""
    with connection.open() as graph:
        graph.check_writable()
        try:
            friendships = counted(len(graph.friends(person)), "friendship")
        except UnknownPerson:
            if not graph.is_forgotten(person):
                raise
            result(f"{person} was already erased from {graph}.")
            return
        confirm(
            f"This erases {person}, with {friendships} and all else of theirs, from {graph}.", yes
        )
        graph.forget(person)
        result(f"Erased {person} from {graph}.")
