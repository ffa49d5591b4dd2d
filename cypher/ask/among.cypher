// The friendships among some people, but for those of the private.
// :param {names: ['Kate', 'Lily', 'Tom']}
MATCH (person:Person)
WHERE person.name IN $names
WITH person
WHERE coalesce(toBoolean(toString(person.friends_visible)), person.friends_visible, true)
WITH collect(person) AS people
UNWIND people AS person
MATCH (person)-[:FRIEND]->(friend:Person)
WHERE friend IN people AND friend <> person
RETURN collect([toString(person.name), toString(friend.name)]) AS friendships
