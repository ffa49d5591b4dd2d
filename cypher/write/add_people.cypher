// Add the people who are not there yet.
// :param {names: ['Ann', 'Bob']}
UNWIND $names AS name
WITH name
WHERE NOT EXISTS { (:Person {name: name}) }
MERGE (:Person {name: name})
RETURN count(*) AS added
