// The people with the most friends.
// :param {limit: 10}
MATCH (person:Person)-[:FRIEND]-(friend:Person)
WHERE friend <> person
WITH person, count(DISTINCT friend) AS friends
WITH toString(person.name) AS name, friends
RETURN name, friends
ORDER BY friends DESC, CASE WHEN name =~ '[0-9]{1,18}' THEN toInteger(name) END, name
LIMIT $limit
