"""The command that answers over HTTP."""

from typing import Annotated, Any

import typer

from graphfriends.cli.options import Source, refuse_given
from graphfriends.cli.talk import say
from graphfriends.model.errors import BadUsage
from graphfriends.model.learned import Model
from graphfriends.model.listing import split
from graphfriends.server.home import LOOPBACK, Home
lazy from graphfriends import AsyncFriendGraph
lazy from graphfriends.cli.startup import import_driver
lazy from graphfriends.service import running
lazy from graphfriends.service.application import Application
lazy from graphfriends.service.routes import Service


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = LOOPBACK,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 8000,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The attributes that suggestions carry. No other leaves."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For rank=learned: this model, not the stored one."),
    ] = None,
    max_lag: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Another process's write shows within this time. Default: 5."
        ),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The longest that a request may take.")
    ] = 10,
    no_replica: Annotated[
        bool, typer.Option("--no-replica", help="Hold no copy in memory: Cypher answers.")
    ] = False,
    *,
    source: Source,
) -> None:
    """Answer questions and take edits over HTTP, until stopped. It prints its address first."""
    import_driver()
    if source.files:
        refuse_given("--from", max_lag=max_lag, no_replica=no_replica)
    if no_replica:
        refuse_given("--no-replica", max_lag=max_lag)
    if not 0 < timeout <= 3600:
        raise BadUsage("--timeout must be a number of seconds above 0, and an hour at most.")
    if model:
        Model.read(model)
    shown, token = split(*show or ()) or [], (home := Home(source.connection.home)).token()
    lag: dict[str, Any] = {} if max_lag is None else {"max_lag": max_lag}
    with (
        running.listen(host, port) as listener,
        source.open(may_be_new=True, replica=not no_replica, timeout=timeout, **lag) as graph,
    ):
        graph.attributes([], shown)  # so that a mistyped one shows now
        service = Service(AsyncFriendGraph(graph), shown, model, timeout)
        service.prepare()
        say(f"Callers need the token that `graphfriends server token{home.as_option}` prints.")
        running.run(Application(service, token), listener, timeout + 1)
