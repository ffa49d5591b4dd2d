// How much the database holds, from its counters.
// :param {}
CALL () { MATCH (node) RETURN count(node) AS nodes }
CALL () { MATCH (person:Person) RETURN count(person) AS people }
CALL () { MATCH (:Person)-[friendship:FRIEND]->() RETURN count(friendship) AS friendships }
RETURN nodes, people, friendships
