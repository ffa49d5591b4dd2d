"""Everyone, with their number of friends. This is the operator's view, so no rule hides anyone."""

import numpy as np

from graphfriends.model.arrays import Integers
from graphfriends.model.requests import PeopleRequest, SuggestRequest
from graphfriends.model.table import Kind, Table, blocks_of, shown_title
from graphfriends.ranking.audience import passing
from graphfriends.ranking.index import GraphIndex


def people_table(index: GraphIndex, request: PeopleRequest, choice: SuggestRequest) -> Table:
    """`choice` has the filters, and the attributes to show."""
    is_listed = passing(index.snapshot, choice)
    if request.alone:
        is_listed &= index.list_sizes == 0
    order = index.popular if request.sort == "friends" else index.everyone()
    people = order[np.flatnonzero(is_listed[order])[: request.limit or None]]
    columns = {"person": Kind.NAME, "friends": Kind.COUNT}
    shown = {
        shown_title(asked, columns): index.snapshot.attribute(stored)
        for asked, stored in choice.show.items()
    }
    cells: dict[str, Integers] = {"person": people, "friends": index.list_sizes[people]}
    cells |= {title: attribute.codes[people] for title, attribute in shown.items()}
    values = {title: attribute.values for title, attribute in shown.items()}
    columns |= dict.fromkeys(shown, Kind.VALUE)
    return Table(columns, index.names, blocks_of(cells), values=values)
