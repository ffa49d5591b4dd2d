#!/usr/bin/env bash
# A nightly job from a PostgreSQL table to a table of suggestions, with no file in between.
# It reads friendships(user_id, friend_id, status), and psql's PG* variables say where.
set -euo pipefail

copy_out() { psql -X -c "COPY ($1) TO STDOUT WITH (FORMAT csv, HEADER)"; }
staging=suggestions_next
psql -Xq -c "CREATE TABLE IF NOT EXISTS suggestions
    (user_id bigint, position int, suggested_id bigint, mutual int)" \
  -c "DROP TABLE IF EXISTS $staging" -c "CREATE TABLE $staging (LIKE suggestions)"

# Pending and blocked rows are no friendships, and must not be suggested either.
exec 3< <(copy_out "SELECT user_id, friend_id FROM friendships WHERE status <> 'accepted'")
exclusions=$!
copy_out "SELECT user_id, friend_id, status FROM friendships" |
  graphfriends suggest --all --from - --where status=accepted --exclude-pairs /dev/fd/3 |
  psql -Xq -c "COPY $staging FROM STDIN WITH (FORMAT csv, DELIMITER E'\t', HEADER)"
wait "$exclusions"

# Only a night on which every step succeeded replaces the last one.
psql -Xq -v ON_ERROR_STOP=1 --single-transaction -c "DELETE FROM suggestions" \
  -c "INSERT INTO suggestions SELECT * FROM $staging" -c "DROP TABLE $staging"
