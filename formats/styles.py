"""What each text format puts around and between its cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from graphfriends.formats import escaping
from graphfriends.model.errors import BadUsage
from graphfriends.model.table import Columns, Kind

TextFormat = Literal["tsv", "csv", "json", "jsonl", "hadoop"]
Spell = Callable[[str], str]
Safe = Callable[[Spell], Spell]  # makes a spelling fit for a terminal, if that is where it goes


@dataclass(frozen=True)
class Style:
    prefixes: dict[str, str]  # the columns that are written, each with the text before it
    name: Spell
    member: Spell
    brackets: tuple[str, str, str]  # a list's opening, separator and closing
    null: str = ""
    quote: str = ""  # around a date
    row_end: str = "\n"
    opening: str = ""
    closing: str = ""
    between_rows: str = ""


def style_of(format: TextFormat, columns: Columns, on_terminal: bool) -> Style:
    if format == "hadoop" and "suggestion" in columns and Kind.VALUE in columns.values():
        raise BadUsage("The hadoop format has no place for --show.")
    inert = escaping.inert_json if format.startswith("json") else escaping.inert
    return _STYLES[format](
        list(columns), lambda spell: _then(spell, inert) if on_terminal else spell
    )


def _then(first: Spell, second: Spell) -> Spell:
    return lambda text: second(first(text))


def _separated(titles: list[str], separator: str) -> dict[str, str]:
    return {title: separator if place else "" for place, title in enumerate(titles)}


def _delimited(titles: list[str], safe: Safe, separator: str, cell: Spell) -> Style:
    return Style(
        _separated(titles, separator),
        name=safe(cell),
        member=safe(escaping.json_string_in_cell),
        brackets=('"[', ",", ']"'),
        opening=separator.join(map(safe(cell), titles)) + "\n",
    )


def _json_lines(titles: list[str], safe: Safe) -> Style:
    string = safe(escaping.json_string)
    return Style(
        {
            title: ("," if place else "{") + string(title) + ":"
            for place, title in enumerate(titles)
        },
        name=string,
        member=string,
        brackets=("[", ",", "]"),
        null="null",
        quote='"',
        row_end="}\n",
    )


def _json(titles: list[str], safe: Safe) -> Style:
    lines = _json_lines(titles, safe)
    prefixes = lines.prefixes | {titles[0]: "\n" + lines.prefixes[titles[0]]}
    return replace(
        lines, prefixes=prefixes, row_end="}", opening="[", closing="\n]\n", between_rows=","
    )


def _hadoop(titles: list[str], safe: Safe) -> Style:
    if "common" in titles:
        prefixes = {"person": "", "other": ",", "common": "\t"}
    elif "suggestion" in titles:
        prefixes = _separated(["person", "suggestion", "mutual"], "\t")
    else:
        prefixes = _separated(titles, "\t")
    text = safe(escaping.hadoop_text)
    return Style(prefixes, text, text, brackets=("[", ", ", "]"))


_STYLES: dict[TextFormat, Callable[[list[str], Safe], Style]] = {
    "tsv": partial(_delimited, separator="\t", cell=escaping.tsv_cell),
    "csv": partial(_delimited, separator=",", cell=escaping.csv_cell),
    "json": _json,
    "jsonl": _json_lines,
    "hadoop": _hadoop,
}
