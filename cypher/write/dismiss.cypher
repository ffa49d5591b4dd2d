// Never suggest some people to others.
// :param {people: ['Lily'], others: ['LiLei']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
SET person.name = person.name
WITH person, other
WHERE NOT EXISTS { (person)-[:DISMISSED]->(other) }
CREATE (person)-[:DISMISSED]->(other)
RETURN count(*) AS changed
