// Remove up to a limit of our requests between people who are now friends.
// :param {limit: 20000}
MATCH (person:Person)-[request:REQUESTED]->(other:Person)
WHERE request.graphfriends = true AND EXISTS { (person)-[:FRIEND]-(other) }
WITH request
LIMIT $limit
DELETE request
RETURN count(*) AS removed
