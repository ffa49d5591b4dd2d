"""Reads pairs that must not be suggested to each other. Every row counts."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphfriends.graph.building import merge_few
from graphfriends.graph.snapshot import Snapshot
from graphfriends.loader.reader.options import InputOptions
from graphfriends.loader.reader.read import read
from graphfriends.loader.reader.values import (
    is_columns,
    label_of,
    may_be_columns,
    sides_of,
)
from graphfriends.model.errors import AmbiguousInput, BadInput
from graphfriends.model.exclusion_check import PAIRS_A_BLOCK, ExclusionCheck, PairSource
from graphfriends.model.listing import is_frame, is_path
from graphfriends.model.names import clean_name

# So few are numbered without polars, which is quicker and also works after a fork.
FEW_PAIRS = 10_000


def read_excluded(source: Any, check: ExclusionCheck) -> Snapshot:
    label = os.fspath(source) if is_path(source) else f"exclude_pairs ({label_of(source)})"
    kind: PairSource = "file"
    with without_options():
        if is_path(source) or is_frame(source) or is_columns(source):
            reading = read([source], InputOptions(holds="exclusions"))
            for line in reading.how if reading.paths else ():
                logging.getLogger("graphfriends").info(line)
            pairs = reading.snapshot
        else:
            kind = "perhaps columns" if may_be_columns(source) else "values"
            pairs = _from_values(list(zip(*sides_of(source), strict=True)))
    check.pairs(label, _blocks(pairs), kind)
    return pairs


@contextmanager
def without_options() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        if not error.advice:
            raise
        advice = "Save the pairs as UTF-8 CSV, with the header person,friend."
        kind = AmbiguousInput if isinstance(error, AmbiguousInput) else BadInput
        raise kind(error.cause, advice) from None


def _from_values(pairs: list[tuple[Any, Any]]) -> Snapshot:
    if len(pairs) > FEW_PAIRS:
        return read([pairs], InputOptions(holds="exclusions")).snapshot
    return merge_few([(clean_name(a), clean_name(b)) for a, b in pairs if b not in (None, "")])


def _blocks(pairs: Snapshot) -> Iterator[list[tuple[str, str]]]:
    """Each block is spread over the whole list."""
    count = -(-len(pairs) // PAIRS_A_BLOCK)
    for first in range(count):
        ones, others = (pairs.names_of(ends[first::count]) for ends in (pairs.low, pairs.high))
        yield list(zip(ones, others, strict=True))
