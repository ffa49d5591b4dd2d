// Some attributes of some people.
// :param {names: ['Lily', 'Tom'], attributes: ['display_name']}
MATCH (person:Person)
WHERE person.name IN $names
RETURN collect([toString(person.name), [key IN $attributes | person[key]]]) AS people
