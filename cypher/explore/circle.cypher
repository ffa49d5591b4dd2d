// Draw a person's circle: their friends, and the friendships among those who are not private.
// :param {name: 'Lily', limit: 100}
MATCH (me:Person {name: $name})
WITH me, COLLECT { MATCH (me)-[:FRIEND]-(friend:Person) RETURN DISTINCT friend LIMIT $limit } + me AS circle
WITH me, circle, [friend IN circle
  WHERE coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)] AS visible
UNWIND circle AS person
OPTIONAL MATCH (person)-[friendship:FRIEND]->(friend)
WHERE friend IN circle AND (me IN [person, friend] OR person IN visible AND friend IN visible)
RETURN person, friendship, friend
