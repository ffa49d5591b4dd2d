// One block of friendships, as node ids. In id order the store is read from front to back.
// A plan made while the graph was tiny scans it, and then only a list in a variable is hashed.
// :param {first: 0, last: 9999}
WITH range($first, $last) AS block
MATCH (person)-[friendship:FRIEND]->(friend)
WHERE id(friendship) IN block
RETURN collect(id(person)) AS people, collect(id(friend)) AS friends
