// The common friends of every pair of friends or, with pairs: 'any', of every pair that has some.
// `graphfriends common --all` gives the same rows far faster.
// :param {pairs: 'friends'}
MATCH (one:Person)
CALL (one) {
  MATCH (one)-[:FRIEND]-(two:Person) WHERE $pairs = 'friends' RETURN two
  UNION
  MATCH (one)-[:FRIEND]-(:Person)-[:FRIEND]-(two:Person) WHERE $pairs = 'any' RETURN two
}
WITH one, two, toString(one.name) AS person, toString(two.name) AS other
// Each pair once, under the name that comes first.
WITH one, two, person, other,
  CASE WHEN person =~ '[0-9]{1,18}' THEN toInteger(person) ELSE 1000000000000000000 END AS personValue,
  CASE WHEN other =~ '[0-9]{1,18}' THEN toInteger(other) ELSE 1000000000000000000 END AS otherValue
WHERE personValue < otherValue OR personValue = otherValue AND person < other
WITH person, other, personValue, otherValue, COLLECT {
  MATCH (one)-[:FRIEND]-(friend:Person)-[:FRIEND]-(two)
  WHERE friend <> one AND friend <> two
    AND coalesce(toBoolean(toString(friend.friends_visible)), friend.friends_visible, true)
  WITH DISTINCT toString(friend.name) AS name
  RETURN name
  ORDER BY CASE WHEN name =~ '[0-9]{1,18}' THEN toInteger(name) END, name
} AS common
WHERE $pairs = 'friends' OR size(common) > 0
RETURN person, other, size(common) AS mutual, common
ORDER BY personValue, person, otherValue, other
