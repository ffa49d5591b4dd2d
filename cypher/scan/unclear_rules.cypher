// Someone whose discoverable or friends_visible is neither true nor false.
// :param {}
MATCH (person:Person)
UNWIND ['discoverable', 'friends_visible'] AS rule
WITH person, rule, person[rule] AS value
WHERE value IS NOT NULL AND toBoolean(toStringOrNull(value)) IS NULL
RETURN toString(person.name) AS name, rule, value
LIMIT 1
