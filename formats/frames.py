"""A table as polars frames, and as a Parquet file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
import polars as pl

from graphfriends.model.arrays import Integers
from graphfriends.model.attributes import Value, as_text
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.table import NULL, UNIX_EPOCH, Block, Kind, Table
from graphfriends.native.threads import in_order


def as_frames(table: Table) -> Iterator[pl.DataFrame]:
    """Yield a frame a block, after an empty one that carries the schema."""
    names = pl.Series(table.names, dtype=pl.String)
    values_of = {title: as_series(values) for title, values in table.values.items()}

    def column(block: Block, title: str, kind: Kind) -> pl.Series:
        cells = block.cells[title].astype(np.int64, copy=False)
        if kind is Kind.NAMES:
            spans = pl.DataFrame({"start": cells.cumsum() - cells, "length": cells})
            members = pl.lit(names.gather(block.members)).implode()
            if not len(cells):
                return pl.Series(dtype=pl.List(pl.String))
            return spans.select(members.list.slice("start", "length")).to_series()
        values = pl.Series(cells / SCORE_UNIT if kind is Kind.SCORE else cells)
        values.scatter(np.flatnonzero(cells == NULL), None)
        if kind in (Kind.NAME, Kind.VALUE):
            return values_of.get(title, names).gather(values)
        if kind is Kind.MOMENT:
            return ((values - UNIX_EPOCH) * 10**6).cast(pl.Datetime("us", "UTC"))
        return values.cast(pl.Boolean) if kind is Kind.FLAG else values

    def frame(block: Block) -> pl.DataFrame:
        return pl.DataFrame({t: column(block, t, kind) for t, kind in table.columns.items()})

    yield frame(Block(dict.fromkeys(table.columns, np.empty(0, np.int64))))
    yield from in_order(frame, table.blocks)


def as_series(values: Sequence[Value]) -> pl.Series:
    """Values of several types become floats if all are numbers, and otherwise text."""
    types = set(map(type, values))
    if types == {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if len(types) == 1:
        return pl.Series(values)
    return pl.Series(list(map(as_text, values)), dtype=pl.String)


def as_frame(table: Table) -> pl.DataFrame:
    return pl.concat(as_frames(table), rechunk=False)


def as_table(frame: pl.DataFrame) -> Table:
    """The reverse, for rows that have been through Spark. Scores are left out."""
    names = pl.Series(dtype=pl.String)
    columns, cells, members = {}, dict[str, Integers](), np.empty(0, np.uint32)
    for column in frame:
        title, first = column.name, len(names)
        if column.dtype == pl.String:
            names.append(column)
            columns[title], cells[title] = Kind.NAME, np.arange(first, len(names))
        elif column.dtype == pl.List:
            names.append(column.explode(empty_as_null=False))
            columns[title], cells[title] = Kind.NAMES, column.list.len().to_numpy()
            members = np.arange(first, len(names), dtype=np.uint32)
        elif column.dtype.is_integer():
            columns[title], cells[title] = Kind.COUNT, column.to_numpy()
    return Table(columns, names.to_list(), [Block(cells, members)])


def write_parquet(table: Table, file: BinaryIO, scratch: Path | None) -> None:
    # polars cannot append to a Parquet file, so blocks wait on disk and not in memory.
    with TemporaryDirectory(dir=scratch, prefix=".parts-") as folder:
        parts: list[Path] = []
        for frame in as_frames(table):
            parts.append(Path(folder, str(len(parts))))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        pl.scan_parquet(parts, glob=False).sink_parquet(file)
