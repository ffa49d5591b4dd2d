// Never suggest one person to another.
// :param {person: 'Lily', other: 'LiLei'}
MATCH (person:Person {name: $person})
MATCH (other:Person {name: $other})
WHERE NOT EXISTS { (person)-[:DISMISSED]->(other) }
MERGE (person)-[:DISMISSED]->(other)
RETURN count(*) AS changed
