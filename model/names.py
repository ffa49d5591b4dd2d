"""What a name is, and the one order in which names are listed."""

import re
import unicodedata
from contextlib import suppress
from numbers import Integral
from uuid import UUID

from graphfriends.model.errors import BadInput

Person = str | int | UUID

MAX_NAME_BYTES = 1000
# Spelled out because Python, polars and Java disagree on what white space is.
PADDING = (
    " \t\n\r\v\f\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"
)
MOST_DIGITS = 18
NUMERIC_NAME = f"[0-9]{{1,{MOST_DIGITS}}}"


def check_person(person: object, where: str = "") -> None:
    if isinstance(person, bool) or not isinstance(person, str | Integral | UUID):
        subject = f"{where}: a person" if where else "A person"
        raise BadInput(f"{subject} is a string, an integer or a UUID, not {person!r:.60}.")


def name_text(person: Person) -> str:
    check_person(person)
    text = str(person)
    with suppress(UnicodeError):  # under an ASCII locale, arguments arrive as undecoded bytes
        text = text.encode(errors="surrogateescape").decode()
    if re.search("[\0\ud800-\udfff]", text):
        raise BadInput(f"{text!r} is not text: it holds a NUL, or bytes that are not UTF-8.")
    return text


def clean_name(person: Person) -> str:
    """Return the name as it is stored: trimmed and in Unicode NFC."""
    name = str(person) if type(person) is int else person
    if type(name) is str and name.isascii() and name.isprintable():  # a tenth of the time
        name = name.strip()
        if 0 < len(name) <= MAX_NAME_BYTES:
            return name
    name = unicodedata.normalize("NFC", name_text(person).strip(PADDING))
    if not name:
        raise BadInput("A name cannot be empty.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise BadInput(f"The name {name[:30]!r}... is over the limit of {MAX_NAME_BYTES:,} bytes.")
    return name


def name_order(name: str) -> tuple[bool, int, str]:
    """Sort key: names of 1 to 18 digits by value, then all others by code point."""
    is_numeric = name.isdigit() and name.isascii() and len(name) <= MOST_DIGITS
    return (False, int(name), name) if is_numeric else (True, 0, name)


def in_name_order(names: set[str]) -> list[str]:
    """Like sorting by `name_order`, in a third of the time."""
    numeric = [n for n in names if n.isdigit() and n.isascii() and len(n) <= MOST_DIGITS]
    return sorted(sorted(numeric), key=int) + sorted(names.difference(numeric))
