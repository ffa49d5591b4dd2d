// Remove up to a limit of the relationships of some types from these people to other people.
// :param {names: ['Ann'], types: ['FRIEND', 'DISMISSED'], limit: 20000}
UNWIND $names AS name
MATCH (:Person {name: name})-[link]->(:Person)
WHERE type(link) IN $types
WITH link
LIMIT $limit
DELETE link
RETURN count(*) AS removed
