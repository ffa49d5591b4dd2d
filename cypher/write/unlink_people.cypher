// Remove up to a limit of the friendships and dismissals that start at these people.
// :param {names: ['Ann'], limit: 20000}
UNWIND $names AS name
MATCH (:Person {name: name})-[link:FRIEND|DISMISSED]->(:Person)
WITH link
LIMIT $limit
DELETE link
RETURN count(*) AS removed
