// Note friend requests, unless the two are friends already, or one has blocked the other.
// :param {people: ['Lily'], others: ['LiLei'], earlier: ['LiLei']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
MATCH (earlier:Person {name: $earlier[index]})
SET earlier.name = earlier.name
WITH person, other
WHERE NOT EXISTS { (person)-[:REQUESTED]->(other) } AND NOT EXISTS { (person)-[:FRIEND|BLOCKED]-(other) }
CREATE (person)-[:REQUESTED {graphfriends: true}]->(other)
RETURN count(*) AS changed
