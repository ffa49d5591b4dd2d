// Draw a person's circle: their friends, and the friendships among those.
// :param {name: 'Lily', limit: 100}
MATCH (me:Person {name: $name})
WITH me, COLLECT { MATCH (me)-[:FRIEND]-(friend:Person) RETURN DISTINCT friend LIMIT $limit } + me AS circle
UNWIND circle AS person
OPTIONAL MATCH (person)-[friendship:FRIEND]->(friend)
WHERE friend IN circle
RETURN person, friendship, friend
