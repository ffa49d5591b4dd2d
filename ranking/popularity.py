"""Filling, for an engine that must ask for the best-connected people a few at a time."""

from collections.abc import Callable

GROWTH = 8


def from_enough_popular[Person, Filled](
    first: Callable[[int], list[Person]],
    depth: int,
    fill: Callable[[list[Person]], Filled],
    is_full: Callable[[Filled], bool],
) -> Filled:
    """A few popular people nearly always fill every list. Where they do not, go further down."""
    while True:
        popular = first(depth)
        filled = fill(popular)
        if len(popular) < depth or is_full(filled):
            return filled
        depth *= GROWTH
