// Like friendships.cypher, with the Unix second at which each began.
// :param {first: 0, last: 9999, noDate: -1}
WITH range($first, $last) AS block
MATCH (person)-[friendship:FRIEND]->(friend)
WHERE id(friendship) IN block
WITH person, friend, friendship.since AS since
RETURN collect(id(person)) AS people, collect(id(friend)) AS friends, collect(CASE
  WHEN since IS NULL THEN $noDate
  WHEN since IS :: ZONED DATETIME THEN since.epochSeconds
  WHEN since IS :: LOCAL DATETIME THEN datetime({datetime: since, timezone: 'UTC'}).epochSeconds
  WHEN since IS :: DATE THEN datetime({date: since, timezone: 'UTC'}).epochSeconds
  ELSE $noDate
END) AS dates
