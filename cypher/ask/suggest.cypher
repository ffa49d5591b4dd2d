// Whom a person should meet, under any ranking: friends of friends who are not yet friends.
// As in every file here, a rule's value that is neither true nor false is left standing as the
// condition, which ends the query with a type error.
// :param {name: 'Lily', limit: 10, minMutual: 1, rank: 'mutual', exclude: [], excludeTypes: [], attributes: []}
MATCH (me:Person {name: $name})
WITH me,
  COLLECT {
    MATCH (me)-[:FRIEND]-(friend:Person)
    WHERE friend <> me AND toString(friend.name) IS NOT NULL
    RETURN DISTINCT friend
  } AS friends,
  COLLECT {
    MATCH (me)-[:DISMISSED]->(other) RETURN other
    UNION
    MATCH (me)-[:BLOCKED|REQUESTED]-(other) RETURN other
    UNION
    UNWIND $excludeTypes AS type MATCH (me)-[link]-(other) WHERE type(link) = type RETURN other
  } AS unwanted
CALL (friends) {
  UNWIND friends AS friend
  WITH friend
  WHERE coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  WITH friend, COLLECT {
    MATCH (friend)-[:FRIEND]-(candidate:Person)
    WHERE candidate <> friend AND toString(candidate.name) IS NOT NULL
    RETURN DISTINCT candidate
  } AS theirs
  // Terms are whole multiples of 2^-40, so the order of summing cannot change a score.
  WITH toString(friend.name) AS friendName, theirs, CASE
    WHEN size(theirs) < 2 THEN 0
    WHEN $rank = 'adamic-adar' THEN toInteger(round(1 / log(size(theirs)) * 2^40))
    WHEN $rank = 'resource-allocation' THEN toInteger(round(2^40 / size(theirs)))
  END AS term
  UNWIND theirs AS candidate
  RETURN candidate, count(*) AS mutual, sum(term) AS total, collect(friendName) AS via
}
// In billionths the sum is total * 5^9 / 2^31, taken in two parts so that no digit is lost.
WITH me, candidate, mutual, via, size(friends) AS degree, toString(candidate.name) AS suggestion,
  total / 2147483648 * 1953125 AS whole, total % 2147483648 * 1953125 / 2^31 AS part
WHERE mutual >= $minMutual AND candidate <> me AND NOT candidate IN friends
  AND NOT candidate IN unwanted AND NOT suggestion IN $exclude
  AND coalesce(toBoolean(toString(candidate.discoverable)), candidate.discoverable, true)
// An unknown ranking gives no score.
WITH me, candidate, suggestion, mutual, via, degree, CASE $rank
  WHEN 'mutual' THEN mutual
  WHEN 'jaccard' THEN round(mutual * 1e9 / (degree - mutual + COUNT {
    MATCH (candidate)-[:FRIEND]-(other:Person)
    WHERE other <> candidate AND toString(other.name) IS NOT NULL
    RETURN DISTINCT other
  }), 0, 'HALF_EVEN') / 1e9
  WHEN 'adamic-adar', 'resource-allocation'
    THEN (whole - whole % 2 + round(whole % 2 + part, 0, 'HALF_EVEN')) / 1e9
END AS score
// A sort is charged for the list of friends, once for each row that it keeps. Aggregating drops it.
WITH me, degree, candidate, max(suggestion) AS suggestion, max(mutual) AS mutual, max(score) AS score,
  max(via) AS via
ORDER BY score DESC, CASE WHEN suggestion =~ '[0-9]{1,18}' THEN toInteger(suggestion) END, suggestion
LIMIT $limit
RETURN suggestion, mutual, score, via, degree AS ownFriends,
  [key IN $attributes | candidate[key]] AS attributes, [key IN $attributes | me[key]] AS ownAttributes
