// A person's friends. No row means that there is no such person.
// :param {name: 'Lily'}
MATCH (me:Person {name: $name})
RETURN COLLECT {
  MATCH (me)-[:FRIEND]-(friend:Person)
  WHERE friend <> me AND toString(friend.name) IS NOT NULL
  RETURN DISTINCT toString(friend.name)
} AS friends
