"""Our own commits are told from everyone else's."""

import base64

import pytest

from graphfriends.server.ledger import Ledger, position_in


def bookmark(number, database=b"d" * 16):
    packed = bytes([number]) if number < 128 else b"\xca" + number.to_bytes(4)
    return ["FB:" + base64.b64encode(b"\x91\xcc\x10" + database + packed + b"\x90").decode()]


def see(ledger, number, ours=False, **how):
    with ledger.watching(commits=ours) as report:
        report(bookmark(number, **how), ours)
    return ledger.balance.foreign


def test_a_real_bookmark_counts_commits(driver, cypher):
    def position():
        with driver.session() as session:
            session.run("RETURN 1").consume()
            return position_in(session.last_bookmarks().raw_values)

    cypher("CREATE (:Person)")
    database, number = position()
    for _ in range(130):  # past what fits in one byte
        cypher("CREATE (:Person)")
    assert position() == (database, number + 130)


def test_our_commits_are_not_foreign():
    ledger = Ledger()
    assert see(ledger, 126) == see(ledger, 127, True) == see(ledger, 128, True) == see(ledger, 128)


@pytest.mark.parametrize(
    "next_seen", [{"number": 6}, {"number": 7, "ours": True}, {"number": 4}], ids=str
)
def test_any_other_count_is(next_seen):
    ledger = Ledger()
    assert see(ledger, 5) < see(ledger, **next_seen)


def test_so_is_another_store_with_the_same_count():
    ledger = Ledger()
    assert see(ledger, 5) < see(ledger, 5, database=b"e" * 16)


def test_a_commit_under_way_proves_nothing_until_it_reports():
    ledger = Ledger()
    before = see(ledger, 5), ledger.balance.complete_at
    with ledger.watching(commits=1) as report:
        assert (see(ledger, 6), ledger.balance.complete_at) == before
        report(bookmark(6), False)  # it changed nothing, so the commit was someone else's
    assert ledger.balance.foreign > before[0]


def test_a_bookmark_of_another_form_makes_every_commit_foreign():
    assert position_in(["new:5"])[0] != position_in(["new:6"])[0]
