"""How a name is spelled in each format, so that it stays text."""

import json
import re

# What a spreadsheet would run. Apostrophes guard it, so a name's own get one more too.
FORMULA = "'*[=+@\t\r-]"

_is_formula = re.compile(FORMULA).match
# Beyond the CSV rules, a name is quoted when it would read as a comment, padding or a NULL.
_needs_quotes = {
    separator: re.compile(f'["\r\n{cuts}]|^[#%`\\s]|\\s$|^\\\\N$').search
    # In many countries a spreadsheet also cuts CSV at semicolons or tabs.
    for separator, cuts in {"\t": "\t", ",": ",;\t"}.items()
}
# Control characters, the marks that reorder text around them, and what XML cannot hold.
_ACTIVE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LINE_BREAKING = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def json_string(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def json_string_in_cell(name: str) -> str:
    """A member of a JSON array that itself stands in a quoted cell."""
    return json_string(name).replace('"', '""')


def tsv_cell(name: str) -> str:
    return _cell(name, "\t")


def csv_cell(name: str) -> str:
    return _cell("'" + name if _is_formula(name) else name, ",")


def _cell(text: str, separator: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _needs_quotes[separator](text) else text


def hadoop_text(name: str) -> str:
    """That format has no quoting, but a name must not forge a column or a row."""
    return name.translate(_LINE_BREAKING)


def inert(text: str) -> str:
    """Spell out whatever a terminal would act on."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert_json(text: str) -> str:
    """The same inside JSON, where the escapes have to stay valid."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
