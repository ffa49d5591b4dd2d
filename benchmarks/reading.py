"""From a file to clean, numbered friendships."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from measure import GENERATED, as_lists, command, file_of, generated, heading, ratio, row, timed

from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read


def ours(file):
    graph = read([file], InputOptions()).snapshot
    return len(graph.names), len(graph)


def with_pandas(file):
    table = pd.read_csv(file, sep="\t", header=None, names=["a", "b"])
    if file.suffix == ".lists":
        table = table.assign(b=table["b"].str.split(",")).explode("b")
        table = table.astype(table["a"].dtype)
    ids, names = pd.factorize(pd.concat([table["a"], table["b"]]))
    a, b = np.split(ids, 2)
    pairs = pd.DataFrame({"low": np.minimum(a, b), "high": np.maximum(a, b)})[a != b]
    return len(names), len(pairs.drop_duplicates())


def with_networkx(file):
    if file.suffix == ".lists":
        with file.open() as lines:
            graph = nx.parse_adjlist(line.replace(",", " ") for line in lines)
    else:
        graph = nx.read_edgelist(file, data=False)
    return len(graph), graph.number_of_edges()


def reading():
    heading("Large graph", "graphfriends", "Memory", "pandas", "Ratio", "networkx", "Ratio")
    for naming in ("", " --names"):
        pairs = generated(GENERATED["large"] + naming)
        for layout, file in (("pairs", pairs), ("lists", as_lists(pairs))):
            memory = command("load", "--dry-run", file).megabytes
            seconds, counts = timed(partial(ours, file), 3)
            cells = []
            for peer, repeats, target in ((with_pandas, 2, 2), (with_networkx, 1, 10)):
                theirs, their_counts = timed(partial(peer, file), repeats)
                assert their_counts == counts
                cells += [theirs, ratio(theirs / seconds, target)]
            row(f"{'names' if naming else 'numbers'}, {layout}", seconds, f"{memory} MB", *cells)
    medium, large = (timed(partial(ours, file_of(name)), 3)[0] for name in ("medium", "large"))
    print(f"\nTen times the rows take {ratio(large / medium)} the time.")
