"""How a rule says that more than one reading is left, or none."""

from typing import Any

from graphfriends.loader.reader.dialect import Dialect
from graphfriends.model.errors import AmbiguousInput

Choice = dict[str, Any]  # values for `InputOptions`


class Undecided(AmbiguousInput):
    """`decide` tries each choice, and advises only those that work."""

    def __init__(self, cause: str, *choices: Choice) -> None:
        super().__init__(cause)
        self.choices = choices


class OnlyPeople(Undecided):
    """A table with a row a person, whose name or id is in one of the `keys` columns."""

    keys: tuple[int, ...] = ()
    dialect: Dialect = Dialect()
