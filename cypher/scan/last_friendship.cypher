// The highest id of a friendship. The index of types has them in order, so nothing is scanned.
// :param {}
MATCH ()-[friendship:FRIEND]->()
WITH friendship
ORDER BY friendship DESC
LIMIT 1
RETURN id(friendship) AS last
