"""Decides each text file's dialect on the driver, from samples that the tasks send."""

from functools import partial
from itertools import groupby

import numpy as np
import polars as pl
from pyspark.sql import DataFrame

from graphfriends.engines.spark.arrow import Frames, map_partitions
from graphfriends.engines.spark.chunks import Files, documents
from graphfriends.loader.reader.cutting import CutText
from graphfriends.loader.reader.dialect import ANY_SEPARATOR, COMMENT_MARKERS, Dialect
from graphfriends.loader.reader.document import Document
from graphfriends.loader.reader.folders import folder_columns
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.text import Text
from graphfriends.loader.reader.together import decided

# All the evidence that reaches the driver, give or take the opening lines of each file.
EVIDENCE_BYTES = 16 * 10**6
OPENING_LINES = 200


def dialects_of(lines: DataFrame, files: Files, options: InputOptions) -> dict[str, Dialect]:
    budget = EVIDENCE_BYTES // max(lines.rdd.getNumPartitions(), len(files))
    gather = partial(_samples, files=files, budget=budget)
    found = map_partitions(lines, gather, "file string, opens boolean, sample binary").collect()
    found.sort(key=lambda row: (row.file, not row.opens))
    samples = (
        Document(
            CutText(Text(file, b"\n".join(row.sample for row in rows), None)),
            folders=folder_columns(file),
        )
        for file, rows in groupby(found, lambda row: str(row.file))
    )
    return {document.label: dialect for document, dialect in decided(samples, options)}


def _samples(frames: Frames, files: Files, budget: int) -> Frames:
    for document in documents(frames, files, InputOptions()):
        assert isinstance(document.first, CutText)
        text = document.first.text
        sample = text.data[: text.size] if text.size <= budget else _sample(text, budget)
        yield pl.DataFrame(
            {"file": [text.label], "opens": [text.first_line == 1], "sample": [sample]}
        )


def _sample(text: Text, budget: int) -> bytes:
    """Keep the opening as it stands, one line of every shape, and all the lines of some people.

    People are chosen by a hash, so that samples from different tasks show who repeats.
    """
    lines, kinds = text.lines(COMMENT_MARKERS)
    if not len(lines):
        return b""
    rows = lines.split(ANY_SEPARATOR)
    chosen = rows.column(0).strings().hash().to_numpy() < np.uint64(2**64 * budget // text.size)
    # A comment's marker at the start of a cell may show that it starts names too.
    marked = np.flatnonzero(np.isin(rows.cells.first_bytes(), list(COMMENT_MARKERS.encode())))
    has_marker = np.zeros(len(lines), bool)
    has_marker[np.searchsorted(rows.firsts, marked, "right") - 1] = True
    shapes = kinds.astype(np.int64) << 9 | rows.widths.clip(max=255) << 1 | has_marker
    chosen[np.unique(shapes, return_index=True)[1]] = True
    opening = b""
    if text.first_line == 1:
        opening = text.data[: lines.ends[:OPENING_LINES][-1]]
        chosen[:OPENING_LINES] = False
    kept = lines[chosen]
    return b"\n".join(
        [opening, *map(text.data.__getitem__, map(slice, kept.starts, kept.ends, strict=True))]
    )
