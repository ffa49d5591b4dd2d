// Add one friendship, and its people if they are new. It locks as add_friendships.cypher does.
// :param {person: 'Ann', friend: 'Bob'}
MERGE (person:Person {name: $person})
MERGE (friend:Person {name: $friend})
SET person.name = person.name
WITH person, friend
WHERE NOT EXISTS { (person)-[:FRIEND]-(friend) }
CREATE (person)-[:FRIEND]->(friend)
RETURN count(*) AS added
