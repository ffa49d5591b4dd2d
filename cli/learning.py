"""The commands that hide friendships and look for them again."""

import math
from dataclasses import replace
from typing import Annotated

import typer

from graphfriends.cli.options import Destination, Source
from graphfriends.cli.talk import result, say
from graphfriends.formats.output import Format, Output
from graphfriends.model.listing import split
from graphfriends.model.rankings import LEARNED, RANKINGS
from graphfriends.model.requests import EvaluateRequest, Hiding
from graphfriends.model.results import Evaluation
from graphfriends.model.table import Table

Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Chooses which are hidden.")]


def evaluate(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Suggestions a person.")] = 10,
    hide: Annotated[float, typer.Option(help="The share of friendships to hide.")] = 0.1,
    seed: Seed = 1,
    hiding: Annotated[
        Hiding, typer.Option("--split", help="Hide them by chance, or hide the newest.")
    ] = "random",
    *,
    source: Source,
    destination: Destination,
) -> None:
    """Which ranking suits this graph: hides some friendships, and counts how many each finds."""
    output = destination.chosen(*source.paths)
    source, attributes = _with_features_named(source)
    with source.open(check_loads=False) as graph:
        results = graph.evaluate(limit, hide, seed, split=hiding, attributes=attributes)
    _report(output, results, limit)


def train(
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Keep the model in this JSON file."),
    ] = None,
    seed: Seed = 1,
    format: Annotated[
        Format | None,
        typer.Option("--format", metavar="FORMAT", help="Of the results: table, tsv, csv or json."),
    ] = None,
    *,
    source: Source,
) -> None:
    """Learn a ranking from this graph, for --rank learned. It uses only the --attributes named."""
    shown = Output.choose(None, format)
    source, attributes = _with_features_named(source)
    with source.open(check_loads=False) as graph:
        results = graph.train(attributes=attributes, seed=seed, output=output)
        if source.files and not output:
            say("The model was not kept. Add --output FILE to keep it.")
        else:
            use = f"--rank {LEARNED}{' --model FILE' * bool(output)}"
            say(f"The model is in {output or graph}. Use it with {use}.")
    _report(shown, results, EvaluateRequest.limit)


def _with_features_named(source: Source) -> tuple[Source, list[str]]:
    """Here `--attributes` also names the features, and so goes with a database too."""
    reading = source.reading if source.files else replace(source.reading, attributes=None)
    return replace(source, reading=reading), split(source.reading.attributes) or []


def _report(output: Output, results: list[Evaluation], limit: int) -> None:
    output.write(Table.of_records(results))
    if output.is_table_on_terminal:
        result("")
        result(verdict(results, limit))


def verdict(results: list[Evaluation], limit: int) -> str:
    by_rank = {one.rank: one for one in results}
    classic = max(map(by_rank.__getitem__, RANKINGS), key=lambda one: one.recall)
    learned = by_rank.get(LEARNED, classic)
    best = max(classic, learned, key=lambda one: one.recall)
    if not best.recall:
        return "No ranking found any of the hidden friendships, so there is nothing to choose by."
    found = f"found {best.recall:.0%} of a person's hidden friends in {limit} suggestions"
    if best is classic:
        return f"The best ranking here is {classic.rank}: on average it {found}."
    gain = f"{learned.recall / classic.recall - 1:.0%} more" if classic.recall else "more"
    is_clear = learned.recall - classic.recall > math.hypot(
        learned.recall_error, classic.recall_error
    )
    doubt = "" if is_clear else ", though a gap so small may be chance"
    return (
        f"On average the learned ranking {found}: {gain} than {classic.rank}, the best classic "
        f"ranking{doubt}."
    )
