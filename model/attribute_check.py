"""Refuses a filter or a column that is plainly a mistake, since it would look like success."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Protocol

from graphfriends.model.attributes import DISPLAY_NAME, RULES, Value, comparable
from graphfriends.model.conditions import ORDERINGS, Condition, is_slip, on_scale, value_test
from graphfriends.model.errors import BadInput, stored
from graphfriends.model.misspelling import is_form_of
from graphfriends.model.options import MAX_COUNT
from graphfriends.model.requests import SuggestRequest

PEOPLE_SAMPLED = 1000
# An attribute with more values than this is no status, and a value that it lacks is no slip.
FEW_VALUES = 1000
CONDITIONS_REMEMBERED = 10_000


class Attributes(Protocol):
    """The attributes of a graph, wherever it is kept."""

    def attribute_names(self) -> Collection[str]: ...

    def values_of(self, attribute: str, people: int, limit: int) -> list[Value]:
        """Return up to `limit` distinct values, of the first so many people who have one."""


class AttributeCheck:
    """Remembers what has passed, so that a repeated request costs no look-up."""

    def __init__(self, graph: Attributes) -> None:
        self._graph = graph
        self._known = {DISPLAY_NAME, *RULES}
        self._passed: set[object] = set()

    def checked(self, request: SuggestRequest) -> SuggestRequest:
        """Return the request with its attributes spelled as the graph has them."""
        if not request.attributes:
            return request
        only = tuple(one._replace(column=self._named(one.column)) for one in request.only)
        for condition in only:
            self._check(condition)
        same = tuple(map(self._named, request.same))
        return replace(request, only=only, same=same, show=self.stored_names(request.show))

    def stored_names(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self._named(name) for name in names}

    def _named(self, name: str) -> str:
        if name in self._known:
            return name
        known = self._known = self._known | set(self._graph.attribute_names())
        alike = [other for other in sorted(known) if other.casefold() == name.casefold()]
        alike = alike or [DISPLAY_NAME] * (name.casefold() == "name")
        if name in known or len(alike) == 1:
            return name if name in known else alike[0]
        near = alike or [other for other in sorted(known) if is_form_of(name, other)]
        advice = (
            f"Did you mean {' or '.join(near)}?" if near else "Give people theirs with --people."
        )
        raise BadInput(f"Nobody has the attribute {name!r}. {advice}")

    def _check(self, condition: Condition) -> None:
        is_range = condition.operator in ORDERINGS
        # A bound such as "a month ago" is new at every call, and only its kind matters.
        key = (
            (condition.column, isinstance(condition.bound(), int | float))
            if is_range
            else condition
        )
        if key in self._passed or condition.operator == "=":
            return
        (self._check_range if is_range else self._check_unwanted)(condition)
        if len(self._passed) > CONDITIONS_REMEMBERED:
            self._passed = set()
        self._passed.add(key)

    def _check_range(self, condition: Condition) -> None:
        values = self._graph.values_of(condition.column, PEOPLE_SAMPLED, FEW_VALUES)
        if values and all(on_scale(value, condition.bound()) is None for value in values):
            which = stored(f"values such as {values[0]!s:.60}", "the values that people have")
            raise BadInput(f"--only {str(condition)!r} cannot be judged for {which}.")

    def _check_unwanted(self, condition: Condition) -> None:
        for people in (PEOPLE_SAMPLED, MAX_COUNT):
            values = self._graph.values_of(condition.column, people, FEW_VALUES)
            if len(values) == FEW_VALUES or not all(map(value_test((condition,)), values)):
                return
        typed = comparable(condition.value)
        for meant in sorted({comparable(v) for v in values if is_slip(typed, comparable(v))}):
            other = stored(repr(str(condition._replace(value=meant))), "a similar value")
            raise BadInput(
                f"--only {str(condition)!r} leaves out nobody. Did you mean {other}? Give it once "
                "for each value."
            )
