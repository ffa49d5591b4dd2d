// Draw two people and the friends they share.
// :param {name: 'Lily', other: 'HanMeimei'}
MATCH (me:Person {name: $name})
MATCH (other:Person {name: $other})
OPTIONAL MATCH path = (me)-[:FRIEND]-(friend:Person)-[:FRIEND]-(other)
WHERE friend <> me AND friend <> other
  AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
RETURN me, other, path
