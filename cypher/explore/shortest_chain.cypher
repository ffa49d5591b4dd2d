// Draw the shortest chain of friends between two people.
// :param {name: 'Tom', other: 'LiLei'}
MATCH (me:Person {name: $name})
MATCH (other:Person {name: $other})
WHERE other <> me
MATCH chain = shortestPath((me)-[:FRIEND*]-(other))
RETURN chain, length(chain) AS steps
