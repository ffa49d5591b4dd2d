// How some people stand to given others: their relationships and mutual friends and, with
// withDegrees, how many friends all of those have. Someone unknown has no entry.
// :param {names: ['Lily'], others: [['HanMeimei', 'Tom']], withDegrees: true}
UNWIND range(0, size($names) - 1) AS index
MATCH (me:Person {name: $names[index]})
WITH index, me,
  COLLECT {
    MATCH (me)-[:FRIEND]-(friend:Person)
    WHERE friend <> me AND toString(friend.name) IS NOT NULL
    RETURN DISTINCT friend
  } AS everyFriend,
  [(me)-[link:DISMISSED|BLOCKED|REQUESTED]-(other)
    WHERE type(link) <> 'DISMISSED' OR startNode(link) = me | [other, type(link)]] AS links
WITH index, me, everyFriend, links, [friend IN everyFriend
  WHERE coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)] AS friends
UNWIND $others[index] AS name
MATCH (other:Person {name: name})
// Walk whichever is shorter: the other's friends, or the person's. A doubled friendship repeats one.
WITH me, other, other IN everyFriend AS isFriend, [link IN links WHERE link[0] = other | link[1]] AS types,
  CASE
    WHEN other = me THEN []
    WHEN COUNT { (other)--() } > 20 * size(friends)
    THEN [friend IN friends WHERE friend <> other AND EXISTS { (friend)-[:FRIEND]-(other) }]
    ELSE [(other)-[:FRIEND]-(friend) WHERE friend <> other AND friend IN friends | friend]
  END AS via
WITH
  collect([
    toString(me.name), toString(other.name), isFriend, types, [friend IN via | toString(friend.name)]
  ]) AS ties,
  collect(CASE WHEN $withDegrees AND via <> [] THEN via + me + other END) AS circles
RETURN ties, COLLECT {
  UNWIND circles AS circle
  UNWIND circle AS person
  WITH DISTINCT person
  WHERE person:Person
  RETURN [toString(person.name), COUNT {
    MATCH (person)-[:FRIEND]-(friend:Person)
    WHERE friend <> person AND toString(friend.name) IS NOT NULL
    RETURN DISTINCT friend
  }]
} AS degrees
