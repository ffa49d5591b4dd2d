// One block of people. A few long lists travel far faster than many rows.
// The ids are in a variable for the reason that friendships.cypher gives.
// :param {first: 0, last: 9999}
WITH range($first, $last) AS block
MATCH (person)
WHERE id(person) IN block
WITH person, toString(person.name) AS name
WHERE person:Person AND name IS NOT NULL
RETURN collect(id(person)) AS ids, collect(name) AS names
