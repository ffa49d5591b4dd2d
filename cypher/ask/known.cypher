// Which of these names are people.
// :param {names: ['Lily', 'Nobody']}
UNWIND $names AS name
MATCH (person:Person {name: name})
RETURN collect(toString(person.name)) AS found
