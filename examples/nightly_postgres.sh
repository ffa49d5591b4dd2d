#!/usr/bin/env bash
# A nightly job from a PostgreSQL table to a table of suggestions. With the argument `load`, it
# makes Neo4j equal to the table instead. It reads friendships(user_id, friend_id, status), and
# psql's PG* variables say where.
set -euo pipefail
sql() { psql -Xq -v ON_ERROR_STOP=1 "$@"; }

# Files and not pipes: nothing reads a dump before it is known to be whole.
dumps=$(mktemp -d)
trap 'rm -rf "$dumps"' EXIT
cd "$dumps"

# Both dumps show the same moment. Any row that is not accepted, a NULL status too, keeps its two
# people from being suggested to each other. A block either way also ends a friendship. People
# without a friendship are listed with a NULL friend.
sql <<'SQL'
BEGIN ISOLATION LEVEL REPEATABLE READ;
CREATE TEMP VIEW friends AS
  SELECT user_id, friend_id FROM friendships WHERE status = 'accepted'
  EXCEPT SELECT user_id, friend_id FROM friendships WHERE status = 'blocked'
  EXCEPT SELECT friend_id, user_id FROM friendships WHERE status = 'blocked';
DO $$ BEGIN
  IF NOT EXISTS (SELECT FROM friends) THEN RAISE 'there is not one friendship'; END IF;
END $$;
CREATE TEMP VIEW excluded AS
  SELECT user_id, friend_id FROM friendships WHERE status IS DISTINCT FROM 'accepted';
CREATE TEMP VIEW graph AS
  TABLE friends UNION ALL SELECT unnest(ARRAY[user_id, friend_id]), NULL FROM excluded;
\copy (TABLE graph) TO 'graph.csv' WITH (FORMAT csv, HEADER)
\copy (TABLE excluded) TO 'excluded.csv' WITH (FORMAT csv, HEADER)
ROLLBACK;
SQL

if [ "${1:-}" = load ]; then
  graphfriends load graph.csv --replace --max-removed 0.25
  exit
fi

graphfriends suggest --all --from graph.csv --exclude-pairs excluded.csv --output suggestions.tsv

# One transaction, so only a night on which every step succeeded replaces the last one.
sql --single-transaction --file - <<'SQL'
CREATE TABLE IF NOT EXISTS suggestions
  (user_id bigint, position int, suggested_id bigint, mutual int);
DELETE FROM suggestions;
\copy suggestions FROM 'suggestions.tsv' WITH (FORMAT csv, DELIMITER E'\t', HEADER)
SQL
