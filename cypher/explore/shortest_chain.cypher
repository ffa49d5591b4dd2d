// Draw the shortest chain of friends between two people. No private person is a step in it.
// :param {name: 'Tom', other: 'LiLei'}
MATCH (me:Person {name: $name})
MATCH (other:Person {name: $other})
WHERE other <> me
MATCH chain = shortestPath((me)-[:FRIEND*]-(other))
WHERE all(step IN nodes(chain) WHERE CASE WHEN step IN [me, other] THEN true
  ELSE coalesce(toBoolean(toString(step.friends_visible)), step.friends_visible, true) END)
RETURN chain, length(chain) AS steps
