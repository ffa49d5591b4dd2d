// Never suggest some people to others.
// :param {people: ['Lily'], others: ['LiLei'], earlier: ['LiLei']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
MATCH (earlier:Person {name: $earlier[index]})
SET earlier.name = earlier.name
WITH person, other
WHERE NOT EXISTS { (person)-[:DISMISSED]->(other) }
CREATE (person)-[:DISMISSED]->(other)
RETURN count(*) AS changed
