"""Who was forgotten. Only a salted hash of each name is kept, so that no load brings them back."""

import hashlib
import os
from collections.abc import Iterable
from itertools import compress

import numpy as np

from graphfriends.cypher import scanning, writing
from graphfriends.cypher.statements import Statements
lazy from graphfriends.graph.snapshot import Snapshot

Hashes = set[tuple[str, str]]  # each with its salt

HASHES_A_TRANSACTION = LINKS_A_TRANSACTION = 20_000


def _hashed(salt: str, name: str) -> str:
    return hashlib.blake2b(name.encode(), key=salt.encode(), digest_size=16).hexdigest()


def among(names: Iterable[str], hashes: Hashes) -> list[bool]:
    salts = {salt for salt, _ in hashes}
    return [any((salt, _hashed(salt, name)) in hashes for salt in salts) for name in names]


def without(snapshot: Snapshot, hashes: Hashes) -> Snapshot:
    return (
        snapshot.with_people(~np.array(among(snapshot.names, hashes), bool)) if hashes else snapshot
    )


def remember(statements: Statements, name: str) -> None:
    salt, *_ = *scanning.salts(statements), os.urandom(16).hex()
    writing.remember_forgotten(statements, [(salt, _hashed(salt, name))])


def erase(statements: Statements, name: str) -> None:
    while writing.forget(statements, name, LINKS_A_TRANSACTION):
        pass


def erase_again(statements: Statements, snapshot: Snapshot, earlier: Hashes) -> None:
    """After writing a snapshot, erase those in it who were forgotten meanwhile."""
    if hashes := scanning.forgotten(statements) - earlier:
        for name in compress(snapshot.names, among(snapshot.names, hashes)):
            erase(statements, name)


def allow_back(statements: Statements, names: list[str]) -> None:
    if hashes := [_hashed(salt, name) for salt in scanning.salts(statements) for name in names]:
        writing.drop_forgotten(statements, hashes, HASHES_A_TRANSACTION)


def add(statements: Statements, hashes: Hashes) -> None:
    listed = sorted(hashes - scanning.forgotten(statements))
    for start in range(0, len(listed), HASHES_A_TRANSACTION):
        writing.remember_forgotten(statements, listed[start : start + HASHES_A_TRANSACTION])


def drop_all(statements: Statements) -> None:
    while writing.drop_forgotten(statements, None, HASHES_A_TRANSACTION) == HASHES_A_TRANSACTION:
        pass
