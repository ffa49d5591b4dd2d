// Draw two people with their friendship and the friends they share, or else a shortest chain.
// :param {name: 'Lily', other: 'HanMeimei'}
MATCH (me:Person {name: $name})
MATCH (other:Person {name: $other})
WITH me, other, COLLECT {
  MATCH path = (me)-[:FRIEND]-(other)
  RETURN path
  UNION
  MATCH path = (me)-[:FRIEND]-(friend:Person)-[:FRIEND]-(other)
  WHERE friend <> me AND friend <> other
    AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  RETURN path LIMIT 100
} AS near
RETURN me, [me, other] AS asked, [] AS suggested, CASE WHEN near <> [] OR me = other THEN near ELSE COLLECT {
  MATCH chain = shortestPath((me)-[:FRIEND*]-(other))
  WHERE all(step IN nodes(chain) WHERE CASE WHEN step IN [me, other] THEN true
    ELSE step:Person AND coalesce(toBoolean(toString(step.friends_visible)), step.friends_visible, true) END)
  RETURN chain
} END AS paths
