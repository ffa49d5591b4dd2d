"""The whole-graph jobs on a snapshot of any engine's graph, as tables that stream."""

import logging

import polars as pl

from graphfriends.batch.common import common_table
from graphfriends.batch.export import export_table
from graphfriends.batch.network import Network
from graphfriends.batch.suggest import Excluded, Ranker
from graphfriends.engine import Engine, Exclusions
from graphfriends.formats.words import counted
from graphfriends.loader.friendships import Friendships, Ids
from graphfriends.model.ranking import Wanted, WantedPairs
from graphfriends.model.table import Table


def excluded_in(graph: Friendships, engine: Engine, exclusions: Exclusions) -> Excluded:
    def links(type: str) -> tuple[Ids, Ids]:
        starts, ends = engine.links(type)
        return graph.ids_of(starts), graph.ids_of(ends)

    both_ways = [links(type) for type in exclusions.types]
    if (pairs := exclusions.pairs) is not None:
        ids = graph.ids_of(pairs.names)
        both_ways.append((ids[pairs.low], ids[pairs.high]))
    sides = (links("DISMISSED"), *both_ways, *(side[::-1] for side in both_ways))
    return Excluded(graph.ids_of(pl.Series(exclusions.names, dtype=pl.String)), sides)


def suggestions(engine: Engine, wanted: Wanted, exclusions: Exclusions, via: bool) -> Table:
    network = Network(engine.snapshot())
    ranker = Ranker(network, wanted, excluded_in(network.graph, engine, exclusions))
    return ranker.table(network.everyone(), via)


def common_friends(engine: Engine, wanted: WantedPairs, lists: bool) -> Table:
    return common_table(Network(engine.snapshot()), wanted, lists)


def friendships(engine: Engine) -> Table:
    graph = engine.snapshot()
    if dismissals := len(engine.links("DISMISSED")[0]):
        logging.getLogger("graphfriends").warning(
            f"An export is no backup: it leaves out {counted(dismissals, 'dismissal')}."
        )
    return export_table(graph)
