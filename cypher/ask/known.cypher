// Which of these names are people.
// :param {names: ['Lily', 'Nobody']}
MATCH (person:Person)
WHERE person.name IN $names
RETURN collect(toString(person.name)) AS found
