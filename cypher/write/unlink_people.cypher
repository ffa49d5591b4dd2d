// Remove up to a limit of the relationships from these people to other people that are ours: those
// of some types, and those of other types that we marked.
// :param {names: ['Ann'], types: ['FRIEND', 'DISMISSED'], markedTypes: ['BLOCKED'], limit: 20000}
UNWIND $names AS name
MATCH (:Person {name: name})-[link]->(:Person)
WHERE type(link) IN $types OR type(link) IN $markedTypes AND link.graphfriends = true
WITH link
LIMIT $limit
DELETE link
RETURN count(*) AS removed
