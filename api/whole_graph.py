"""The whole-graph jobs on a snapshot of any engine's graph, as tables that stream."""

import logging

import polars as pl

from graphfriends.batch.common import common_table
from graphfriends.batch.export import export_table
from graphfriends.batch.network import Network
from graphfriends.batch.suggest import Excluded, Ranker
from graphfriends.engine import Engine, Exclusions
from graphfriends.formats.words import counted
from graphfriends.model.ranking import Wanted, WantedPairs
from graphfriends.model.table import Table


def suggestions(engine: Engine, wanted: Wanted, exclusions: Exclusions, via: bool) -> Table:
    graph, links = engine.settled(["DISMISSED", *exclusions.types])
    ends = {
        type: (graph.ids_of(ones), graph.ids_of(others)) for type, (ones, others) in links.items()
    }
    both_ways = [ends[type] for type in exclusions.types]
    for pairs in exclusions.pairs:
        ids = graph.ids_of(pairs.names)
        both_ways.append((ids[pairs.low], ids[pairs.high]))
    sides = (ends["DISMISSED"], *both_ways, *(side[::-1] for side in both_ways))
    excluded = Excluded(graph.ids_of(pl.Series(exclusions.names, dtype=pl.String)), sides)
    network = Network(graph)
    return Ranker(network, wanted, excluded).table(network.everyone(), via)


def common_friends(engine: Engine, wanted: WantedPairs, lists: bool) -> Table:
    return common_table(Network(engine.settled([])[0]), wanted, lists)


def friendships(engine: Engine) -> Table:
    graph, links = engine.settled(["DISMISSED"])
    if dismissals := len(links["DISMISSED"][0]):
        logging.getLogger("graphfriends").warning(
            f"An export is no backup: it leaves out {counted(dismissals, 'dismissal')}."
        )
    return export_table(graph)
