// Add the people who are not there yet, and return everyone's id.
// :param {names: ['Ann', 'Bob']}
UNWIND $names AS name
MERGE (person:Person {name: name})
RETURN collect(id(person)) AS ids
