// Some people's friend lists, and perhaps their friends' too, for the learned ranking. Of a list
// that is longer than $longest, only that fact is given. Attributes are those of the friends, and
// then of the person.
// :param {names: ['Lily'], withFriends: true, longest: 3000, attributes: [], withDates: false, noDate: -1}
UNWIND $names AS name
MATCH (asked:Person {name: name})
UNWIND [asked] + CASE WHEN $withFriends THEN COLLECT {
  MATCH (asked)-[:FRIEND]-(friend:Person)
  WHERE friend <> asked AND toString(friend.name) IS NOT NULL
    AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  RETURN DISTINCT friend
} ELSE [] END AS person
WITH person, COLLECT {
  MATCH (person:Person)-[:FRIEND]-(friend:Person)
  WHERE friend <> person AND toString(friend.name) IS NOT NULL
  RETURN DISTINCT friend
  LIMIT $longest + 1
} AS found
WITH person, size(found) AS degree, CASE WHEN size(found) > $longest THEN [] ELSE found END AS friends
RETURN collect([
  toString(person.name),
  degree,
  [friend IN friends | toString(friend.name)],
  [friend IN friends + person WHERE friend.friends_visible IS NOT NULL
    AND NOT coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible)
    | toString(friend.name)],
  [friend IN friends WHERE friend.discoverable IS NOT NULL
    AND NOT coalesce(toBoolean(toString(friend.discoverable)), friend.discoverable)
    | toString(friend.name)],
  [key IN $attributes | [friend IN friends + person | friend[key]]],
  CASE WHEN $withDates AND friends <> [] THEN COLLECT {
    MATCH (person)-[friendship:FRIEND]-(friend:Person)
    WITH toString(friend.name) AS friendName, friendship.since AS since
    RETURN [friendName, CASE
      WHEN since IS NULL THEN $noDate
      WHEN since IS :: ZONED DATETIME THEN since.epochSeconds
      WHEN since IS :: LOCAL DATETIME THEN datetime({datetime: since, timezone: 'UTC'}).epochSeconds
      WHEN since IS :: DATE THEN datetime({date: since, timezone: 'UTC'}).epochSeconds
      ELSE $noDate
    END]
  } ELSE [] END
]) AS lists
