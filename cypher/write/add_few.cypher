// Add a few people and friendships in one transaction. The ends of a friendship are places in
// names, the earlier name first. It locks as add_friendships.cypher does.
// :param {names: ['Ann', 'Bob', 'Cy'], ends: [[0, 1], [0, 2]]}
UNWIND $names AS name
MERGE (person:Person {name: name})
WITH collect(person) AS people
UNWIND $ends AS pair
WITH people[pair[0]] AS person, people[pair[1]] AS friend
SET person.name = person.name
WITH person, friend
WHERE NOT EXISTS { (person)-[:FRIEND]-(friend) }
CREATE (person)-[:FRIEND]->(friend)
