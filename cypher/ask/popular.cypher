// The people with the most FRIEND relationships. That number is a look-up, but counts doubled
// ones, so the true number of friends stands beside it.
// :param {limit: 100}
MATCH (person:Person)
WHERE toString(person.name) IS NOT NULL
WITH person, COUNT { (person)-[:FRIEND]-() } AS relationships
ORDER BY relationships DESC
LIMIT $limit
RETURN toString(person.name) AS name, relationships, COUNT {
  MATCH (person)-[:FRIEND]-(friend:Person)
  WHERE friend <> person AND toString(friend.name) IS NOT NULL
  RETURN DISTINCT friend
} AS friends
