// Block people, which ends their friendship and our requests between them. Like every writer, it first
// locks the one of the two with the earlier name, so that no friendship is added meanwhile.
// :param {people: ['Lily'], others: ['Tom'], earlier: ['Lily']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
MATCH (earlier:Person {name: $earlier[index]})
SET earlier.name = earlier.name
WITH person, other, [(person)-[link:FRIEND|REQUESTED]-(other)
  WHERE type(link) <> 'REQUESTED' OR link.graphfriends = true | link] AS ended
FOREACH (link IN ended | DELETE link)
WITH person, other
WHERE NOT EXISTS { (person)-[:BLOCKED]->(other) }
CREATE (person)-[:BLOCKED {graphfriends: true}]->(other)
RETURN count(*) AS changed
