"""The commands, gathered into one typer application."""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from graphfriends.cli import asking, changing, learning, loading, looking, server, serving
from graphfriends.cli.options import with_groups
from graphfriends.cli.talk import result

COMMANDS = {
    "Ask": (asking.suggest, asking.common, asking.score, asking.friends),
    "Look around": (looking.path, looking.people, looking.draw, looking.stats, server.browser),
    "Change": (
        loading.load,
        changing.add,
        changing.remove,
        changing.set_,
        changing.dismiss,
        changing.block,
        changing.request,
        changing.forget,
        loading.clear,
        loading.accept,
    ),
    "Keep": (asking.export, loading.backup, loading.restore),
    "Learn": (learning.train, learning.evaluate),
    "Server": (serving.serve,),
}
SERVER_COMMANDS = (
    server.start,
    server.run,
    server.stop,
    server.status,
    server.logs,
    server.password,
    server.token,
)


def _show_version(asked: bool) -> None:
    if asked:
        result(f"graphfriends {version('graphfriends')}")
        raise typer.Exit


def _graphfriends(
    context: typer.Context,
    home: Annotated[str | None, typer.Option(hidden=True)] = None,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Which friends do two people share, and whom should a person meet?

    Start with `graphfriends load FILE`, then `graphfriends suggest NAME`.
    """
    if home and context.invoked_subcommand:  # people type it before the command too
        defaults = {"home": home} | {one.__name__: {"home": home} for one in SERVER_COMMANDS}
        context.default_map = {context.invoked_subcommand: defaults}


def application(only: str | None = None) -> typer.Typer:
    """Setting up every command takes longer than a query, so `only` leaves out the others."""
    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        no_args_is_help=True, pretty_exceptions_enable=False, context_settings=settings
    )
    app.callback()(_graphfriends)
    known = [command.__name__.rstrip("_") for commands in COMMANDS.values() for command in commands]
    for panel, commands in COMMANDS.items():
        for command in commands:
            name = command.__name__.rstrip("_")
            if only not in known or only == name:
                app.command(name, rich_help_panel=panel)(with_groups(command))
    if only not in known:
        group = typer.Typer(no_args_is_help=True, help="The private Neo4j.")
        for server_command in SERVER_COMMANDS:
            group.command()(with_groups(server_command))
        app.add_typer(group, name="server", rich_help_panel="Server")
    return app
