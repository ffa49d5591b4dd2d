"""Refuses an exclusion that is plainly a mistake, since it would hide nobody and look like success.

A list may well hold people who have left, so a name that is merely unknown passes.
"""

import re
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Literal

from graphfriends.model import hints
from graphfriends.model.errors import BadInput, UnknownPerson
from graphfriends.model.hints import Directory
from graphfriends.model.misspelling import is_misspelling, padded, respellings
from graphfriends.model.names import name_order

# Each takes a thousand look-ups and a scan. A list with more unknown names was not typed by hand.
SEARCHED_FOR_SLIPS = 20
PAIRS_A_BLOCK = 10_000
# So many pairs without one match are no accident.
MANY_PAIRS = 10
NAMES_REMEMBERED = 100_000

# A mapping whose lists are equally long may be a table's columns.
PairSource = Literal["file", "values", "perhaps columns"]

_FILE_NAME = re.compile(r"\.(csv|tsv|txt|jsonl?|parquet|xlsx)$")


class ExclusionCheck:
    """Remembers the names that have passed, so that a repeated one costs no look-up."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._passed: set[str] = set()

    def people(self, names: list[str]) -> None:
        if new := [name for name in names if name not in self._passed]:
            known = self._directory.known(new)
            for name in filter(_FILE_NAME.search, set(new).difference(known)):
                raise UnknownPerson(name, advice="--exclude takes a person, and not a file.")
            self._refuse_misspelt(new, known, "the people to exclude", harmless=set(names))

    def pairs(
        self, label: str, blocks: Iterable[list[tuple[str, str]]], source: PairSource
    ) -> None:
        """Search the first block for misspellings, and the others only for a pair that fits."""
        count, names_anyone, example = 0, False, None
        for block in filter(None, blocks):
            names = list(dict.fromkeys(chain.from_iterable(block)))
            known = set(self._directory.known(names))
            if example is None:
                example = block[0]
                self._refuse_misspelt(names, known, label)
            if any(map(known.issuperset, block)):
                return
            count, names_anyone = count + len(block), names_anyone or bool(known)
        is_mistake = {
            "file": count >= MANY_PAIRS or not names_anyone,
            "values": count >= MANY_PAIRS and not names_anyone,
            "perhaps columns": True,
        }
        if example and is_mistake[source]:
            raise BadInput(
                f"{label} would exclude nobody: none of its pairs, such as {example[0]!r} and "
                f"{example[1]!r}, is two people of this graph. Give one pair a row, with the names "
                "as the graph has them."
            )

    def _refuse_misspelt(
        self, names: list[str], known: Collection[str], where: str, harmless: Collection[str] = ()
    ) -> None:
        """A name may resemble one of `harmless`, who are excluded anyway."""
        known = set(known)
        unknown = [name for name in names if name not in known and name not in self._passed]
        searched = unknown[:SEARCHED_FOR_SLIPS]
        forms = {name: respellings(name) for name in unknown}
        for name in searched:
            forms[name] |= padded(name)
        all_forms = list(set().union(*forms.values()))
        found = set(self._directory.known(all_forms) if all_forms else ())
        similar = hints.candidates(self._directory, searched)
        if len(self._passed) > NAMES_REMEMBERED:
            self._passed = set()
        self._passed |= known
        for name in unknown:
            near = forms[name] & found
            if name in searched:
                near |= {other for other in similar if is_misspelling(name, other)}
            if meant := sorted(near.difference(harmless), key=name_order)[: hints.NEAR_NAMES]:
                advice = f"As it is, it hides nobody: correct it in {where}, or take it out."
                raise UnknownPerson(name, meant, advice)
            if not near and name in searched:
                self._passed.add(name)
