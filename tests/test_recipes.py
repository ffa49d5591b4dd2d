"""The recipes in examples/, run for real."""

import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, content, require, same


@pytest.fixture
def postgres():
    """Starts a server that listens only on a socket in its own folder."""
    found = [
        *filter(None, [shutil.which("initdb")]),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
    ]
    require(found, "a PostgreSQL server")
    programs = Path(found[0]).resolve().parent
    as_user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if as_user:
            shutil.chown(folder, "nobody")

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **as_user)

        call("initdb", "-U", "app", "-A", "trust", "--no-sync")
        call("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -h ''")
        env = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        path = os.pathsep.join([str(COMMAND.parent), str(programs), env["PATH"]])
        yield env | {"PATH": path, "PGHOST": folder, "PGUSER": "app", "PGDATABASE": "postgres"}
        call("pg_ctl", "stop", "-m", "immediate")


def sql(postgres, statement):
    return subprocess.check_output(["psql", "-XAtqc", statement], env=postgres, text=True).split()


def night(environment, *arguments):
    script = ROOT / "examples" / "nightly_postgres.sh"
    return subprocess.run(["bash", script, *arguments], env=environment).returncode


TABLES = """
    CREATE TABLE users (id bigint, name text, city text, discoverable bool, friends_visible bool,
        deleted_at timestamptz);
    INSERT INTO users SELECT n, 'User ' || n, 'Oslo', n <> 7, n <> 8, CASE n WHEN 9 THEN now() END
        FROM generate_series(1, 10) n;
    CREATE TABLE friendships (user_id bigint, friend_id bigint, status text,
        created_at timestamptz DEFAULT '2026-10-01 12:00:00.25+02');
    INSERT INTO friendships VALUES (1, 2, 'accepted'), (2, 3, 'accepted'), (2, 4, 'accepted'),
        (4, 5, 'pending'), (3, 4, NULL), (2, 6, 'accepted'), (2, 9, 'accepted'), (5, 8, 'accepted'),
        (8, 10, 'accepted'), (6, 7, 'accepted'), (6, 10, 'accepted');
    CREATE TABLE blocks (blocker_id bigint, blocked_id bigint);
    INSERT INTO blocks VALUES (3, 1), (6, 2), (9, 1)"""
SUGGESTIONS = ["1|1|4|1", "4|1|1|1", "6|1|8|1", "7|1|10|1", "8|1|6|1"]


def test_the_nightly_job(postgres):
    sql(postgres, TABLES)
    assert [night(postgres), night(postgres)] == [0, 0]
    assert sql(postgres, "SELECT * FROM suggestions ORDER BY 1, 2") == SUGGESTIONS
    for accident in ("DELETE FROM friendships", "DROP TABLE friendships"):
        sql(postgres, accident)
        assert night(postgres) != 0
        assert sql(postgres, "SELECT * FROM suggestions ORDER BY 1, 2") == SUGGESTIONS


def test_the_nightly_load(postgres, server, graph):
    sql(postgres, TABLES)
    assert night(postgres | server.env, "load") == 0
    assert ["|".join(map(str, row)) for row in graph.suggest_all().rows()] == SUGGESTIONS
    assert set(graph.export()["since"].drop_nulls()) == {datetime(2026, 10, 1, 10, tzinfo=UTC)}
    assert graph.display_names([1]) == {"1": "User 1"}

    graph.dismiss(1, 4), graph.dismiss(6, 5), graph.forget(7)
    day = """DELETE FROM blocks WHERE blocker_id = 6;
        UPDATE users SET deleted_at = now() WHERE id = 5;
        UPDATE friendships SET status = 'accepted' WHERE status IS NULL"""
    sql(postgres, day)
    assert night(postgres | server.env, "load") == 0
    pairs = [(1, 2), (2, 3), (2, 4), (3, 4), (2, 6), (8, 10), (6, 10)]
    expected = same([(str(a), str(b)) for a, b in pairs])
    assert (content(graph), [one.name for one in graph.suggest(1)]) == (expected, ["6"])
    for accident in ("DELETE FROM users WHERE id > 3", "DROP TABLE friendships"):
        sql(postgres, accident)
        assert night(postgres | server.env, "load") != 0
        assert content(graph) == expected
