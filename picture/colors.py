"""Colours that the colour-blind can tell apart."""

from collections import Counter
from collections.abc import Mapping
from itertools import batched, chain
from typing import NamedTuple

from graphfriends.model.attributes import Value, as_text, comparable
from graphfriends.picture.scene import Role

OF_ROLE: dict[Role, str] = {"subject": "#1b2733", "friend": "#0072b2", "suggestion": "#e69f00"}
# Okabe and Ito's palette, and five steps of viridis.
KINDS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
STEPS = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
OTHER, NO_VALUE = "#8a939c", "#ffffff"


class Coloring(NamedTuple):
    of_person: dict[str, str]
    legend: list[tuple[str, str]]  # a colour, and its meaning


def coloring(values: Mapping[str, Value | None]) -> Coloring:
    """The commonest values get a colour each. Many numbers or dates are put in ranges."""
    spelled = {comparable(value): value for value in values.values() if value is not None}
    kinds = set(map(type, spelled.values()))
    is_scale = kinds <= {int, float} or (len(kinds) == 1 and str not in kinds)
    if is_scale and len(spelled) > len(KINDS):
        ordered = sorted(spelled, key=spelled.__getitem__)
        ranges = batched(ordered, -(-len(ordered) // len(STEPS)), strict=False)
        groups = dict(zip(STEPS, ranges, strict=False))
    else:
        uses = Counter(comparable(value) for value in values.values() if value is not None)
        common = sorted(uses, key=lambda text: (-uses[text], text))[: len(KINDS)]
        common.sort(key=spelled.__getitem__ if is_scale else None)
        groups = dict(zip(KINDS, batched(common, 1, strict=True), strict=False))
    color_of = {text: color for color, texts in groups.items() for text in texts} | {"": NO_VALUE}
    of_person = {name: color_of.get(comparable(value), OTHER) for name, value in values.items()}
    ranges_named = (
        (color, " to ".join(as_text(spelled[end]) for end in dict.fromkeys((some[0], some[-1]))))
        for color, some in groups.items()
    )
    legend = chain(ranges_named, [(OTHER, "other"), (NO_VALUE, "not given")])
    return Coloring(of_person, [entry for entry in legend if entry[0] in of_person.values()])
