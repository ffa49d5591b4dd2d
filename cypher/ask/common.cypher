// The friends that all these people share. Only the shortest friend list is walked.
// :param {names: ['Lily', 'HanMeimei']}
UNWIND $names AS name
MATCH (person:Person {name: name})
WITH person
ORDER BY COUNT { (person)-[:FRIEND]-() }
WITH collect(person) AS people
WITH people, people[0] AS first
RETURN [person IN people | toString(person.name)] AS found, COLLECT {
  MATCH (first)-[:FRIEND]-(friend:Person)
  WHERE NOT friend IN people AND toString(friend.name) IS NOT NULL
  WITH DISTINCT friend
  WHERE all(other IN people[1..] WHERE EXISTS { (friend)-[:FRIEND]-(other) })
  WITH friend
  WHERE coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  RETURN toString(friend.name)
} AS common
