"""What a person's attributes may be called, and what they may hold."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime
from numbers import Integral, Real
from uuid import UUID

from graphfriends.model.errors import BadInput, stored
from graphfriends.model.misspelling import is_misspelling
from graphfriends.model.names import PADDING, name_text

Value = str | int | float | bool | date | datetime

DISPLAY_NAME = "display_name"
DISCOVERABLE, FRIENDS_VISIBLE = RULES = ("discoverable", "friends_visible")
# On each person, this lists the attributes that graphfriends wrote.
OUR_ATTRIBUTES = "graphfriends_attributes"

MAX_VALUE_BYTES = 100_000
MAX_ATTRIBUTE_LENGTH = 200
# Only what would be written back the same is a number: `007` and `+47` are text.
WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,17}"
DECIMAL_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+([eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})?"
YES, NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")


def attribute_name(title: str) -> str:
    """Return the name under which a column or a key is stored."""
    name = unicodedata.normalize("NFC", name_text(title).strip(PADDING))
    if _letters(name) in ("name", "displayname"):
        return DISPLAY_NAME
    for rule in RULES:
        if _letters(name).removeprefix("is") == _letters(rule):
            return rule
        if is_misspelling(name, rule):
            raise BadInput(f"The attribute {name!r} would hide nobody. Did you mean {rule}?")
    if not 0 < len(name) <= MAX_ATTRIBUTE_LENGTH or name == OUR_ATTRIBUTES:
        raise BadInput(f"{name[:60]!r} cannot be the name of an attribute.")
    return name


def is_rule(title: str) -> bool:
    return _letters(title).removeprefix("is") in map(_letters, RULES)


def _letters(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def checked_value(name: str, value: object) -> Value | None:
    """Return a Python value as it is stored. None and empty text are no value."""
    if value is None or (isinstance(value, str) and not value.strip(PADDING)):
        return None
    value = value.item() if hasattr(value, "item") else value  # from numpy
    if name in RULES:
        if (flag := as_flag(value)) is None:
            raise BadInput(f"{name} must be true or false, not {value!r:.60}.")
        return flag
    if isinstance(value, str | UUID) or name == DISPLAY_NAME:
        text = unicodedata.normalize("NFC", name_text(str(value)).strip(PADDING))
        if len(text.encode()) > MAX_VALUE_BYTES:
            raise BadInput(f"The value of {name} is over the limit of {MAX_VALUE_BYTES:,} bytes.")
        return text
    if isinstance(value, datetime):
        return in_utc(value)
    if isinstance(value, bool | date):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise BadInput(f"{name} takes text, a number, true or false, or a date, not {value!r:.60}.")


def typed_in(text: str) -> Value:
    """Return what someone means by a value on a command line."""
    if text.lower() in (YES[0], NO[0]):
        return text.lower() == YES[0]
    if re.fullmatch(WHOLE_NUMBER, text):
        return int(text)
    if re.fullmatch(DECIMAL_NUMBER, text):
        return float(text)
    if re.match(r"\d{4}-\d\d-\d\d", text) and (moment := as_moment(text)):
        return moment if ":" in text else moment.date()
    return text


def as_flag(value: object) -> bool | None:
    word = str(value).strip().lower().removesuffix(".0")
    return word in YES if word in YES + NO else None


def stored_flag(person: str, rule: str, value: Value | None) -> bool:
    """Judge a rule's value as the Cypher files do."""
    word = "true" if value is None else as_text(value).strip().lower()
    if word not in (YES[0], NO[0]):
        fault = stored(f"{person!r} has {rule} = {value!r:.60}", f"Someone's {rule} is unclear")
        raise BadInput(f"{fault}, so there is no telling who may be shown. Make it true or false.")
    return word == YES[0]


def in_utc(moment: datetime) -> datetime:
    """One without a zone counts as UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def as_moment(text: str) -> datetime | None:
    """Read an ISO date or time."""
    with suppress(ValueError, OverflowError):
        return in_utc(datetime.fromisoformat(text))
    return None


def as_text(value: Value) -> str:
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    return str(value).lower() if isinstance(value, bool) else str(value)


def comparable(value: Value | None) -> str:
    """Values are the same if this is: case does not matter, and `1.0` is `1`."""
    text = "" if value is None else as_text(value).lower()
    if "." in text and re.fullmatch(r"-?[0-9]+\.[0-9]*", text):
        return text.rstrip("0").removesuffix(".")
    return text
