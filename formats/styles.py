"""What each text format puts around and between its cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from graphfriends.formats import escaping
from graphfriends.model.table import Columns

TextFormat = Literal["tsv", "csv", "json", "jsonl", "hadoop"]


@dataclass(frozen=True)
class Style:
    prefixes: dict[str, str]  # the columns that are written, each with the text before it
    name: Callable[[str], str]
    member: Callable[[str], str]
    brackets: tuple[str, str, str]  # a list's opening, separator and closing
    null: str = ""
    row_end: str = "\n"
    opening: str = ""
    closing: str = ""
    between_rows: str = ""


def style_of(format: TextFormat, columns: Columns, on_terminal: bool) -> Style:
    style = _STYLES[format](list(columns))
    if not on_terminal:
        return style
    defuse = escaping.inert_json if format.startswith("json") else escaping.inert
    return replace(
        style,
        name=lambda name: defuse(style.name(name)),
        member=lambda name: defuse(style.member(name)),
    )


def _separated(titles: list[str], separator: str) -> dict[str, str]:
    return {title: separator if place else "" for place, title in enumerate(titles)}


def _delimited(titles: list[str], separator: str, cell: Callable[[str], str]) -> Style:
    return Style(
        _separated(titles, separator),
        name=cell,
        member=escaping.json_string_in_cell,
        brackets=('"[', ",", ']"'),
        opening=separator.join(titles) + "\n",
    )


def _json_lines(titles: list[str]) -> Style:
    return Style(
        {title: f'{"," if place else "{"}"{title}":' for place, title in enumerate(titles)},
        name=escaping.json_string,
        member=escaping.json_string,
        brackets=("[", ",", "]"),
        null="null",
        row_end="}\n",
    )


def _json(titles: list[str]) -> Style:
    lines = _json_lines(titles)
    prefixes = lines.prefixes | {titles[0]: "\n" + lines.prefixes[titles[0]]}
    return replace(
        lines, prefixes=prefixes, row_end="}", opening="[", closing="\n]\n", between_rows=","
    )


def _hadoop(titles: list[str]) -> Style:
    if "common" in titles:
        prefixes = {"person": "", "other": ",", "common": "\t"}
    elif "suggestion" in titles:
        prefixes = _separated(["person", "suggestion", "mutual"], "\t")
    else:
        prefixes = _separated(titles, "\t")
    return Style(prefixes, escaping.hadoop_text, escaping.hadoop_text, brackets=("[", ", ", "]"))


_STYLES: dict[TextFormat, Callable[[list[str]], Style]] = {
    "tsv": lambda titles: _delimited(titles, "\t", escaping.tsv_cell),
    "csv": lambda titles: _delimited(titles, ",", escaping.csv_cell),
    "json": _json,
    "jsonl": _json_lines,
    "hadoop": _hadoop,
}
