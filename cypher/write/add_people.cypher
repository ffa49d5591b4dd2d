// Add the people who are not there yet, and return everyone's id.
// :param {names: ['Ann', 'Bob']}
UNWIND $names AS name
WITH name, EXISTS { (:Person {name: name}) } AS wasThere
MERGE (person:Person {name: name})
RETURN collect(id(person)) AS ids, count(CASE WHEN NOT wasThere THEN 1 END) AS added
