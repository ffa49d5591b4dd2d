// The first of these people who share no friend with a person and may be suggested to them.
// :param {name: 'LiLei', names: ['Lily', 'Kate', 'Tom', 'Jim'], limit: 2, excludeTypes: [], attributes: []}
MATCH (me:Person {name: $name})
UNWIND $names AS name
CALL (me, name) {
  MATCH (other:Person {name: name})
  WHERE other <> me AND NOT EXISTS { (me)-[:FRIEND|BLOCKED|REQUESTED]-(other) }
    AND NOT EXISTS { (me)-[:DISMISSED]->(other) }
    AND none(type IN $excludeTypes WHERE EXISTS { (me)-[link]-(other) WHERE type(link) = type })
    AND coalesce(toBoolean(toString(other.discoverable)), other.discoverable, true)
  WITH other, CASE WHEN COUNT { (me)-[:FRIEND]-() } < COUNT { (other)-[:FRIEND]-() }
    THEN [me, other] ELSE [other, me] END AS ends
  WITH other, ends[0] AS near, ends[1] AS far
  WHERE NOT EXISTS {
    MATCH (near)-[:FRIEND]-(friend:Person)
    WITH friend
    WHERE toString(friend.name) IS NOT NULL AND EXISTS { (friend)-[:FRIEND]-(far) }
      AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
    RETURN friend
  }
  RETURN toString(other.name) AS stranger, [key IN $attributes | other[key]] AS attributes
}
RETURN stranger, attributes
LIMIT $limit
