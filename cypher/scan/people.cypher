// One block of people. A few long lists travel far faster than many rows.
// :param {first: 0, last: 9999}
MATCH (person)
WHERE id(person) IN range($first, $last)
WITH person, toString(person.name) AS name
WHERE person:Person AND name IS NOT NULL
RETURN collect(id(person)) AS ids, collect(name) AS names
