"""Both jobs in DuckDB, on integer ids: duckdb_jobs.py suggest|common INPUT OUTPUT"""

import sys

import duckdb

job, source, target = sys.argv[1:]
QUERIES = {
    "suggest": """
        SELECT a AS person, row_number() OVER (PARTITION BY a ORDER BY mutual DESC, b) AS position,
               b AS suggestion, mutual
        FROM (SELECT x.a, y.b, count(*) AS mutual FROM friends x JOIN friends y ON x.b = y.a
              WHERE x.a <> y.b GROUP BY ALL) ANTI JOIN friends USING (a, b)
        QUALIFY position <= 10 ORDER BY person, position""",
    # Each triangle is found once, from its least connected corner, so a hub costs little.
    "common": """
        WITH degree AS (SELECT a, count(*) << 32 | a AS rank FROM friends GROUP BY a),
        up AS MATERIALIZED (
            SELECT f.a, f.b, q.rank FROM friends f JOIN degree p ON p.a = f.a
            JOIN degree q ON q.a = f.b WHERE p.rank < q.rank),
        triangles AS MATERIALIZED (
            SELECT x.a, x.b, y.b AS c FROM up x JOIN up y ON x.a = y.a AND x.rank < y.rank
            SEMI JOIN up z ON z.a = x.b AND z.b = y.b),
        sides AS (SELECT a, b, c FROM triangles UNION ALL SELECT a, c, b FROM triangles
                  UNION ALL SELECT b, c, a FROM triangles),
        lists AS (SELECT least(a, b) AS a, greatest(a, b) AS b, list_sort(list(c)) AS common
                  FROM sides GROUP BY ALL)
        SELECT a AS person, b AS other, coalesce(len(common), 0) AS mutual,
               coalesce('["' || array_to_string(common, '","') || '"]', '[]') AS common
        FROM pairs LEFT JOIN lists USING (a, b) ORDER BY person, other""",
}
duckdb.execute(
    """CREATE TABLE pairs AS SELECT DISTINCT least(x, y) AS a, greatest(x, y) AS b
    FROM read_csv(?, delim = '\t', header = false, columns = {x: 'INT', y: 'INT'}) WHERE x <> y""",
    [source],
)
duckdb.execute("CREATE TABLE friends AS FROM pairs UNION ALL SELECT b, a FROM pairs")
duckdb.sql(QUERIES[job]).write_csv(target, sep="\t")
