"""Columns that could say that a row is no friendship. Each is refused until `--where` decides."""

import re

from graphfriends.loader.reader.column_words import (
    APPROVAL,
    REFUSAL,
    Role,
    is_status_word,
    plain,
    role_of,
)
from graphfriends.loader.reader.text import Spans

# A column with more values than this is no flag, and need not be looked at further.
MOST_VALUES = 30
CELLS_WEIGHED = 2000
FILLED = "(a date)"

_YES, _NO = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
_TYPE = re.compile(
    r"(relation(ship)?|edge|link|rel|tie|friendship)?(type|kind)|relation(ship)?|关系|类型"
).fullmatch
_TIE = re.compile("tie|sign|friend|trust|rating|weight|value").search
_HARMLESS = re.compile(
    "^(un)?directed|gender|sex|age|day|month|year|time|date|group|index|row"
).search
_NAMES_OF_LINKS = {
    "blocks": re.compile("^(?!un).*(block|banned|拉黑)").search,
    "requests": re.compile("request|pending|invit|sent|待确认").search,
    "dismissals": re.compile("dismiss|ignor|hid|declin|reject|dislik|notinterested|拒绝").search,
}
_is_number = re.compile(r"-?\d+(\.\d+)?").fullmatch


def could_be_flag(title: str, cells: Spans, is_of_person: bool) -> bool:
    """`is_of_person` says that the row is a person's, and not one friendship's."""
    if role_of(title) is Role.STATUS:
        return not is_of_person or plain(title) != "state"
    if (
        is_of_person
        or role_of(title) is Role.ID
        or (_HARMLESS(plain(title)) and not _TIE(plain(title)))
    ):
        return False
    is_few = len(cells.spread(CELLS_WEIGHED).words()) <= MOST_VALUES
    return is_few or (ord("-") in cells.first_bytes() and (not title or bool(_TIE(plain(title)))))


def values_in(title: str, cells: Spans) -> set[str]:
    """Return the values, or where there are many, some that stand for them."""
    values = cells.words().str.replace(r"^(-?\d+)\.0+$", "$1")
    if role_of(title) is Role.STATUS:
        values = values.str.replace(r"^(\d+[-/.]\d+[-/.]\d+.*|\d{9,})$", FILLED).unique()
    return {
        *values.head(MOST_VALUES),
        *values.filter(values.str.starts_with("-")).head(1),
        *values.filter(values == ""),
    }


def doubt_about(title: str, values: set[str], holds: str) -> tuple[str, str] | None:
    """Return what is wrong with loading every row, and a condition that would settle it."""
    if holds not in _NAMES_OF_LINKS:
        return _doubt_about_friendships(title, values)
    is_named = _NAMES_OF_LINKS[holds]
    if is_named(plain(title)) and values <= {"", FILLED} | _YES | _NO:
        yes = sorted(values & _YES)
        condition = f"={yes[0]}" if yes else "!="
        return (
            None
            if values <= _YES | {FILLED}
            else (f"says that some rows are no {holds}", condition)
        )
    if named := sorted(value for value in values if is_named(plain(value))):
        is_plain = len(named) == len(values)
        return None if is_plain else (f"says that some rows are no {holds}", f"={named[0]}")
    doubt = _doubt_about_friendships(title, values)
    if FILLED not in values and any(map(is_status_word, values - {"active"})):
        return f"does not say that any row is one of the {holds}", "=VALUE"
    return doubt


def _doubt_about_friendships(title: str, values: set[str]) -> tuple[str, str] | None:
    word, filled = plain(title), values - {""}
    is_status, is_negative = role_of(title) is Role.STATUS, bool(REFUSAL.search(word))
    if FILLED in values:
        if is_negative or "" in values:
            return "is filled in on some rows", "=" if is_negative else "!="
        return None
    if refusals := sorted(filter(REFUSAL.fullmatch, values)):
        approvals = sorted(filter(APPROVAL.fullmatch, values))
        others = sorted(filled - set(refusals))
        return "says that some rows are not friendships", f"={(approvals or others or refusals)[0]}"
    if filled and filled <= _YES | _NO:
        keeps = sorted(filled & (_NO if is_negative else _YES))
        is_mixed = len(keeps) < len(filled) or (is_status and "" in values and not is_negative)
        if is_mixed and (keeps or is_status or _TIE(word)):
            return (
                "may say which rows are friendships",
                f"={(keeps or ['' if '' in values else min(filled)])[0]}",
            )
        return None
    if filled and all(map(_is_number, filled)) and not is_status:
        is_signed = any(value.startswith("-") for value in filled) and (
            title.isdecimal() or _TIE(word)
        )
        has_none = (
            "0" in filled
            and re.search("tie|friend", word)
            and "count" not in word
            and "mutual" not in word
        )
        return ("may give a tie of zero or less", ">0") if is_signed or has_none else None
    kinds = values - {"directed", "undirected", "mutual"} - (set() if is_status else {""})
    if len(kinds) > 1 and (is_status or _TYPE(word) or any(map(is_status_word, kinds))):
        likely = [
            kind
            for kind in sorted(kinds)
            if APPROVAL.fullmatch(kind) or re.search("friend|know", kind)
        ]
        return "has several values", f"={(likely or sorted(filled))[0]}"
    return None
