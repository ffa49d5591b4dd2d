"""A learned ranking, as `train` makes it and as it is kept: plain JSON that holds no name."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from graphfriends.model.errors import BadInput
from graphfriends.model.rankings import RANKINGS

KIND, FORMAT_VERSION = "graphfriends model", 1

# These are part of the format. docs/learning.md describes each feature.
STRUCTURE_FEATURES, TIME_FEATURES, FEATURES_AN_ATTRIBUTE = 17, 8, 4
MOST_ATTRIBUTES, LONGEST_LIST, LONGEST_SHORTLIST, MOST_TRUST = 16, 3000, 400, 4
# With these bounds, no sum in the network can overflow.
UNIT_WEIGHT, LARGEST_BIAS, LARGEST_OUTPUT, MOST_UNITS = 2**15 - 1, 2**29, 2**26, 64


@dataclass(frozen=True)
class Inputs:
    """How candidates are shortlisted, and what is known of them."""

    shortlist: int
    vouchers: int
    trust: int  # in shortlisting, a candidate's vouchers count to the power of a quarter of this
    recent_hours: int = 0  # at this age a friendship counts half; 0 if dates are not used
    attributes: tuple[str, ...] = ()
    longest_list: int = LONGEST_LIST  # someone with more friends is a hub, whose list is not walked

    def require(self, has_dates: Callable[[], bool], has_values: Callable[[str], bool]) -> None:
        """Raise unless the graph has what the model learned from."""
        if self.recent_hours and not has_dates():
            raise BadInput(
                "The model learned from the dates of friendships, and this graph has none. Give "
                "them with --since COLUMN, or train again."
            )
        if lacking := [name for name in self.attributes if not has_values(name)]:
            raise BadInput(
                f"The model learned from attributes that nobody in this graph has: "
                f"{', '.join(lacking)}. Give them with --people FILE, or train again."
            )

    @property
    def width(self) -> int:
        dated = TIME_FEATURES * bool(self.recent_hours)
        return STRUCTURE_FEATURES + dated + FEATURES_AN_ATTRIBUTE * len(self.attributes)


@dataclass(frozen=True)
class Network:
    """One hidden layer, in integers."""

    inputs: Inputs
    weights: tuple[tuple[int, ...], ...]  # of each hidden unit, for each feature
    biases: tuple[int, ...]
    outputs: tuple[int, ...]
    offset: int


@dataclass(frozen=True)
class Model:
    """Without a network, the model is the classic ranking that learning did not beat."""

    classic: str
    network: Network | None = None

    def to_json(self) -> str:
        body = asdict(self)
        head = {"kind": KIND, "format": FORMAT_VERSION, "checksum": _checksum(body)}
        return json.dumps(head | body) + "\n"

    @classmethod
    @lru_cache(4)
    def from_json(cls, text: str | bytes, label: str) -> Self:
        try:
            document = json.loads(text)
            if document["kind"] != KIND:
                raise ValueError("it is another program's")
            if document["format"] > FORMAT_VERSION:
                raise BadInput(
                    f"{label} was written by a newer graphfriends (model format "
                    f"{document['format']}). Upgrade graphfriends, or train again."
                )
            network = document["network"] and _network(**document["network"])
            model = cls(document["classic"], network)
            if model.classic not in RANKINGS or _checksum(asdict(model)) != document["checksum"]:
                raise ValueError("it has changed since it was written")
            return model
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise BadInput(
                f"{label} is damaged, or is no model: {cause!s:.100}. Make a new one with "
                "`graphfriends train`."
            ) from error

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            with open(path, "rb") as file:
                return cls.from_json(file.read(2**22), str(path))  # the largest is far smaller
        except OSError as error:
            raise BadInput(f"Cannot read the model {path}: {error.strerror}.") from error


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()[:16]


def _network(inputs: Any, weights: Any, biases: Any, outputs: Any, offset: Any) -> Network:
    """The kernels check no bounds, so every size and number is checked here."""
    given = Inputs(**{**inputs, "attributes": tuple(inputs["attributes"])})
    units = tuple(map(tuple, weights))
    ranges = [
        ([given.shortlist, given.vouchers], 1, LONGEST_SHORTLIST),
        ([given.longest_list], 1, LONGEST_LIST),
        ([given.trust], 0, MOST_TRUST),
        ([given.recent_hours], 0, 2**31),
        ([len(given.attributes)], 0, MOST_ATTRIBUTES),
        ([len(units)], 1, MOST_UNITS),
        ([len(biases), len(outputs)], len(units), len(units)),
        (map(len, units), given.width, given.width),
        ((sum(map(abs, unit)) for unit in units), 0, UNIT_WEIGHT),
        (biases, -LARGEST_BIAS, LARGEST_BIAS),
        (outputs, -LARGEST_OUTPUT, LARGEST_OUTPUT),
        ([offset], -(2**50), 2**50),
    ]
    fits = all(type(n) is int and least <= n <= most for some, least, most in ranges for n in some)
    if not fits or not all(isinstance(name, str) for name in given.attributes):
        raise ValueError("its numbers do not fit together")
    return Network(given, units, tuple(biases), tuple(outputs), offset)
