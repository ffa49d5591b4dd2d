// Everyone's second-degree friends, with the number of mutual friends.
// `graphfriends suggest --all` gives the same rows far faster.
// :param {limit: 10}
MATCH (me:Person)
CALL (me) {
  MATCH (me)-[:FRIEND]-(friend:Person)-[:FRIEND]-(candidate:Person)
  WHERE friend <> me AND candidate <> me
    AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  WITH candidate, count(DISTINCT friend) AS mutual
  WHERE NOT EXISTS { (me)-[:FRIEND|BLOCKED|REQUESTED]-(candidate) }
    AND NOT EXISTS { (me)-[:DISMISSED]->(candidate) }
    AND coalesce(toBoolean(toString(candidate.discoverable)), candidate.discoverable, true)
  WITH toString(candidate.name) AS suggestion, mutual
  RETURN suggestion, mutual
  ORDER BY mutual DESC, CASE WHEN suggestion =~ '[0-9]{1,18}' THEN toInteger(suggestion) END, suggestion
  LIMIT $limit
}
WITH toString(me.name) AS person, suggestion, mutual
RETURN person, suggestion, mutual
ORDER BY CASE WHEN person =~ '[0-9]{1,18}' THEN toInteger(person) END, person,
  mutual DESC, CASE WHEN suggestion =~ '[0-9]{1,18}' THEN toInteger(suggestion) END, suggestion
