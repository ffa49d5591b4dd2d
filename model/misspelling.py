"""Tells a misspelling from another word. It is stricter than a hint, because it refuses input."""

import re
import unicodedata
from itertools import takewhile
from operator import eq

from graphfriends.model.names import MOST_DIGITS

# Tim, Tom and Jim are three people, and so are most short names that differ in one letter.
SHORTEST_MISTYPED = 4
SHORTEST_JUMBLED = 3
# From here on, one character is a whole word or syllable.
FIRST_IDEOGRAPH = "\u2e80"

_number = re.compile(r"[\"']?\+?(-?)0*([0-9]+)(?:\.0*)?[\"']?").fullmatch


def respellings(name: str) -> set[str]:
    """Return how a name may have been written before a program changed it: `300` for `300.0`."""
    if number := _number(name):
        return {number[1] + number[2]} - {name}
    bare = name.strip("\"'[](){} ")
    pieces = re.split(r"\s*[,;]\s*", bare) if "," in bare or ";" in bare else []
    return {bare, bare.lower(), bare.upper(), bare.title(), *pieces} - {name, ""}


def padded(name: str) -> set[str]:
    """Return an id with the leading zeros that a spreadsheet may have dropped."""
    widths = range(len(name) + 1, MOST_DIGITS + 1) if name.isdecimal() else ()
    return {name.zfill(width) for width in widths}


def is_misspelling(typed: str, word: str) -> bool:
    """Do they differ only in case, accents and punctuation, or by one slip among the letters?"""
    if (numbers := (_number(typed), _number(word))) != (None, None):
        return len({number and number.groups() for number in numbers}) == 1
    if re.findall(r"\d+", typed) != re.findall(r"\d+", word):
        return False
    one, other = _letters(typed), _letters(word)
    if one == other:
        return bool(one)
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    changed, original = one[start : len(one) - end], other[start : len(other) - end]
    if max(changed + original) >= FIRST_IDEOGRAPH:
        return False
    if len(changed) == len(original) == 1:
        return len(other) >= SHORTEST_MISTYPED
    is_swap = len(changed) == 2 and changed == original[::-1]
    return len(other) >= SHORTEST_JUMBLED and (is_swap or len(changed + original) == 1)


def is_form_of(typed: str, word: str) -> bool:
    """The same for a word that is no name, where BLOCKS is a slip for BLOCKED too."""
    stems = {re.sub("(?:e?[sd]|ing|e)$", "", _letters(text)) for text in (typed, word)}
    return is_misspelling(typed, word) or (len(stems) == 1 and not re.search(r"\d", typed + word))


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other, strict=False)))


def _letters(text: str) -> str:
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", "".join(letters))
