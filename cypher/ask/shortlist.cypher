// The top suggestions by mutual friends, quickly: count first, and read names only for the counts
// that can win. A friend with over hubSize friends, and more than all the others, is not walked.
// The rows are the exact answer if each has as many paths as via, and, when skippedHub is true,
// the list is full and ends above one path. Otherwise ask suggest.cypher.
// :param {name: 'Lily', limit: 10, minMutual: 1, exclude: [], excludeTypes: [], hubSize: 2000}
MATCH (me:Person {name: $name})
CALL (me) {
  MATCH (me)-[:FRIEND]-(friend:Person)
  WHERE friend <> me AND friend.name IS NOT NULL
  WITH DISTINCT friend
  WITH friend, COUNT { (friend)-[:FRIEND]-() } AS size
  RETURN collect(friend) AS friends, sum(size) AS total, max([size, friend]) AS longest
}
WITH me, friends,
  CASE WHEN longest[0] > $hubSize AND 2 * longest[0] > total THEN longest[1] END AS hub,
  COLLECT {
    MATCH (me)-[:DISMISSED]->(other) RETURN other
    UNION
    UNWIND $excludeTypes AS type MATCH (me)-[link]-(other) WHERE type(link) = type RETURN other
  } + me AS unwanted
CALL (friends, hub) {
  UNWIND friends AS friend
  WITH friend WHERE hub IS NULL OR friend <> hub
  MATCH (friend)-[:FRIEND]-(candidate)
  WITH candidate, count(*) AS walked
  WITH candidate, CASE
    WHEN hub IS NULL OR candidate = hub THEN walked
    WHEN EXISTS { (candidate)-[:FRIEND]-(hub) } THEN walked + 1
    ELSE walked
  END AS paths
  WITH paths, collect(candidate) AS candidates
  ORDER BY paths DESC
  RETURN collect({paths: paths, candidates: candidates}) AS tiers
}
// Rows are made on demand, so this stops at the last one needed.
CALL (tiers, friends, unwanted) {
  UNWIND tiers AS tier
  UNWIND tier.candidates AS candidate
  WITH tier, candidate
  WHERE NOT candidate IN friends AND NOT candidate IN unwanted
    AND candidate:Person AND NOT toString(candidate.name) IN $exclude
    AND candidate.name IS NOT NULL
  WITH tier.paths AS paths LIMIT $limit
  RETURN min(paths) AS fewest
}
CALL (tiers, friends, unwanted, fewest) {
  UNWIND [tier IN tiers WHERE tier.paths >= fewest AND tier.paths >= $minMutual] AS tier
  UNWIND tier.candidates AS candidate
  WITH candidate, tier.paths AS paths, toString(candidate.name) AS suggestion
  WHERE NOT candidate IN friends AND NOT candidate IN unwanted
    AND candidate:Person AND suggestion IS NOT NULL AND NOT suggestion IN $exclude
  WITH candidate, paths, suggestion
  ORDER BY paths DESC, CASE WHEN suggestion =~ '[0-9]{1,18}' THEN toInteger(suggestion) END, suggestion
  LIMIT $limit
  // Walk whichever is shorter: the candidate's friends, or the person's.
  WITH suggestion, paths, CASE
    WHEN COUNT { (candidate)-[:FRIEND]-() } > 20 * size(friends)
    THEN [friend IN friends WHERE EXISTS { (friend)-[:FRIEND]-(candidate) } | toString(friend.name)]
    ELSE COLLECT {
      MATCH (candidate)-[:FRIEND]-(friend)
      WHERE friend IN friends
      RETURN DISTINCT toString(friend.name)
    }
  END AS via
  RETURN collect([suggestion, paths, via]) AS rows
}
RETURN rows, hub IS NOT NULL AS skippedHub
