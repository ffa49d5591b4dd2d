#!/usr/bin/env bash
# A nightly job from an application's PostgreSQL tables to a table of suggestions, with no Neo4j.
# With the argument `load`, it makes Neo4j equal to the tables instead. psql's PG* variables say
# where they are:
#   users(id, name, city, discoverable, friends_visible, deleted_at)
#   friendships(user_id, friend_id, status, created_at)
#   blocks(blocker_id, blocked_id)
set -euo pipefail
sql() { psql -Xq -v ON_ERROR_STOP=1 "$@"; }

# Files and not pipes: nothing reads a dump before it is known to be whole.
dumps=$(mktemp -d)
trap 'rm -rf "$dumps"' EXIT
cd "$dumps"

# All four dumps show the same moment, and name only accounts that exist. Any row that is not
# accepted, a NULL status too, counts as a request, and so keeps its two people apart.
sql <<'SQL'
BEGIN ISOLATION LEVEL REPEATABLE READ;
CREATE TEMP VIEW people AS
  SELECT id, name, city, discoverable, friends_visible FROM users WHERE deleted_at IS NULL;
CREATE TEMP VIEW blocked AS
  SELECT blocker_id, blocked_id FROM blocks
  WHERE blocker_id IN (SELECT id FROM people) AND blocked_id IN (SELECT id FROM people);
CREATE TEMP VIEW ties AS
  SELECT * FROM friendships
  WHERE user_id IN (SELECT id FROM people) AND friend_id IN (SELECT id FROM people)
    AND NOT EXISTS (SELECT FROM blocks WHERE blocker_id = user_id AND blocked_id = friend_id)
    AND NOT EXISTS (SELECT FROM blocks WHERE blocker_id = friend_id AND blocked_id = user_id);
CREATE TEMP VIEW friends AS
  SELECT user_id, friend_id, created_at FROM ties WHERE status = 'accepted';
CREATE TEMP VIEW requests AS
  SELECT user_id, friend_id FROM ties WHERE status IS DISTINCT FROM 'accepted';
DO $$ BEGIN
  IF NOT EXISTS (SELECT FROM friends) THEN RAISE 'there is not one friendship'; END IF;
END $$;
\copy (TABLE people) TO 'people.csv' WITH (FORMAT csv, HEADER)
\copy (TABLE friends) TO 'friends.csv' WITH (FORMAT csv, HEADER)
\copy (TABLE blocked) TO 'blocks.csv' WITH (FORMAT csv, HEADER)
\copy (TABLE requests) TO 'requests.csv' WITH (FORMAT csv, HEADER)
ROLLBACK;
SQL

if [ "${1:-}" = load ]; then
  # People first, so that the rules hold for all that follows. Blocks go before friendships, which
  # an old block would keep out. Requests come and go, so any share of them may be removed.
  graphfriends load --people people.csv --replace --max-removed 0.25
  graphfriends load blocks.csv --as blocks --replace --max-removed 0.5
  graphfriends load friends.csv --since created_at --one-sided keep --people people.csv \
    --replace --max-removed 0.25
  graphfriends load requests.csv --as requests --replace --max-removed 1
  exit
fi

graphfriends suggest --all --from friends.csv --one-sided keep --people people.csv \
  --exclude-pairs blocks.csv --exclude-pairs requests.csv --output suggestions.tsv

# One transaction, so only a night on which every step succeeded replaces the last one.
sql --single-transaction --file - <<'SQL'
CREATE TABLE IF NOT EXISTS suggestions
  (user_id bigint, position int, suggested_id bigint, mutual int);
DELETE FROM suggestions;
\copy suggestions FROM 'suggestions.tsv' WITH (FORMAT csv, DELIMITER E'\t', HEADER)
SQL
