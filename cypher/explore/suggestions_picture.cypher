// Draw a person, their friends, and their ten best suggestions.
// :param {name: 'Lily'}
MATCH (me:Person {name: $name})
CALL (me) {
  MATCH path = (me)-[:FRIEND]-(friend:Person)-[:FRIEND]-(other:Person)
  WHERE friend <> me AND other <> me AND NOT EXISTS { (me)-[:FRIEND|BLOCKED|REQUESTED]-(other) }
    AND NOT EXISTS { (me)-[:DISMISSED]->(other) }
    AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
    AND coalesce(toBoolean(toString(other.discoverable)), other.discoverable, true)
  WITH other, toString(other.name) AS name, count(DISTINCT friend) AS mutual, collect(path) AS paths
  ORDER BY mutual DESC, CASE WHEN name =~ '[0-9]{1,18}' THEN toInteger(name) END, name
  LIMIT 10
  RETURN collect(other) AS suggested, collect(paths[..20]) AS routes
}
RETURN me, [me] AS asked, suggested, COLLECT {
  MATCH path = (me)-[:FRIEND]-(:Person)
  RETURN path LIMIT 80
  UNION
  UNWIND routes AS paths
  UNWIND paths AS path
  RETURN path
} AS paths
