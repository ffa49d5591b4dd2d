// Block people, which ends their friendship and our requests between them. Both are locked, so that
// no friendship is added meanwhile.
// :param {people: ['Lily'], others: ['Tom']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
SET person.name = person.name, other.name = other.name
WITH person, other, [(person)-[link:FRIEND|REQUESTED]-(other)
  WHERE type(link) <> 'REQUESTED' OR link.graphfriends = true | link] AS ended
FOREACH (link IN ended | DELETE link)
WITH person, other
WHERE NOT EXISTS { (person)-[:BLOCKED]->(other) }
CREATE (person)-[:BLOCKED {graphfriends: true}]->(other)
RETURN count(*) AS changed
