// The top suggestions by mutual friends, quickly: count paths, checking nothing, and then read only
// the candidates whose counts can win. Near a hub, those with a single path are left out, and a
// friend whose list is longer than all the others together is not walked.
// The rows are the exact answer if each has a name and as many paths as via, and, when nearHub is
// true, the list is full. Otherwise ask suggest.cypher.
// :param {name: 'Lily', limit: 10, minMutual: 1, exclude: [], excludeTypes: [], attributes: [], hubSize: 2000}
MATCH (me:Person {name: $name})
WITH me, [(me)-[:FRIEND]-(friend) WHERE friend <> me | friend] AS everyFriend
WITH me, everyFriend, [friend IN everyFriend
  WHERE coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)] AS friends
WITH me, everyFriend, friends, [friend IN friends WHERE COUNT { (friend)--() } > $hubSize] AS hubs
WITH me, everyFriend, friends, hubs, CASE WHEN hubs <> []
  THEN reduce(total = 0, friend IN friends | total + COUNT { (friend)--() }) END AS total
WITH me, friends, head([hub IN hubs WHERE 2 * COUNT { (hub)--() } > total]) AS hub,
  everyFriend + me + [(me)-[link:DISMISSED|BLOCKED|REQUESTED]-(other)
    WHERE type(link) <> 'DISMISSED' OR startNode(link) = me | other] + CASE WHEN $excludeTypes = [] THEN []
    ELSE [(me)-[link]-(other) WHERE type(link) IN $excludeTypes | other] END AS unwanted
WITH me, friends, hub, unwanted, hub IS NOT NULL OR size(friends) > $hubSize AS nearHub
OPTIONAL CALL (friends, hub, unwanted, nearHub) {
  UNWIND friends AS friend
  WITH friend WHERE hub IS NULL OR friend <> hub
  MATCH (friend)-[:FRIEND]-(candidate)
  WITH candidate, count(*) AS walked
  WHERE (walked > 1 OR hub IS NOT NULL OR NOT nearHub) AND NOT candidate IN unwanted
  WITH candidate, CASE
    WHEN hub IS NULL THEN walked
    WHEN EXISTS { (candidate)-[:FRIEND]-(hub) } THEN walked + 1
    ELSE walked
  END AS paths
  WHERE paths >= $minMutual AND (paths > 1 OR NOT nearHub)
  WITH paths, collect(candidate) AS candidates
  ORDER BY paths DESC
  WITH collect({paths: paths, candidates: candidates}) AS tiers
  UNWIND reduce(best = [], tier IN tiers | CASE WHEN size(best) < $limit + size($exclude)
    THEN best + [candidate IN tier.candidates
      WHERE coalesce(toBoolean(toString(candidate.discoverable)), candidate.discoverable, true)
      | [candidate, tier.paths]] ELSE best END) AS found
  WITH found[0] AS candidate, found[1] AS paths
  WITH candidate, paths, CASE WHEN candidate:Person THEN toString(candidate.name) END AS suggestion
  WHERE suggestion IS NULL OR NOT suggestion IN $exclude
  RETURN candidate, paths, suggestion
}
// A sort is charged for every list above, once for each row that it keeps. Aggregating drops them.
WITH me, nearHub, candidate, max(paths) AS paths, max(suggestion) AS suggestion
ORDER BY paths DESC, CASE WHEN suggestion =~ '[0-9]{1,18}' THEN toInteger(suggestion) END, suggestion
LIMIT $limit
WITH me, nearHub, collect(CASE WHEN paths > 0 THEN [candidate, paths, suggestion] END) AS best
WITH me, nearHub, best, [(me)-[:FRIEND]-(friend) WHERE friend <> me
  AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true) | friend] AS friends
RETURN COLLECT {
  UNWIND best AS found
  WITH found, found[0] AS candidate
  // Walk whichever is shorter: the candidate's friends, or the person's.
  WITH found, candidate, CASE
    WHEN COUNT { (candidate)--() } > 20 * size(friends)
    THEN [friend IN friends WHERE EXISTS { (friend)-[:FRIEND]-(candidate) }]
    ELSE [(candidate)-[:FRIEND]-(friend) WHERE friend IN friends | friend]
  END AS via
  RETURN [
    found[2],
    found[1],
    [friend IN via WHERE friend:Person | toString(friend.name)],
    [key IN $attributes | candidate[key]]
  ]
} AS rows, nearHub, [key IN $attributes | me[key]] AS ownAttributes
