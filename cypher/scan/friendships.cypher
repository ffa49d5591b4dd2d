// One block of friendships, as node ids. In id order the store is read from front to back.
// :param {first: 0, last: 9999}
MATCH (person)-[friendship:FRIEND]->(friend)
WHERE id(friendship) IN range($first, $last)
RETURN collect(id(person)) AS people, collect(id(friend)) AS friends
