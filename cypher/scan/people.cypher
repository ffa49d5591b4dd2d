// One block of people, with a list for each of some attributes. A few long lists travel far faster
// than many rows, and a date faster as text. With onlyOurs, anyone else's value is left out, unless
// it is a rule. The ids are in a variable for the reason that friendships.cypher gives.
// :param {first: 0, last: 9999, attributes: ['city'], onlyOurs: false}
WITH range($first, $last) AS block
MATCH (person)
WHERE id(person) IN block
WITH person, toString(person.name) AS name
WHERE person:Person AND name IS NOT NULL
WITH collect(id(person)) AS ids, collect(name) AS names,
  collect(CASE WHEN $attributes <> [] THEN person END) AS people
RETURN ids, names, [key IN $attributes | [person IN people | CASE
  WHEN $onlyOurs AND NOT key IN ['discoverable', 'friends_visible']
    AND NOT key IN coalesce(person.graphfriends_attributes, []) THEN null
  WHEN person[key] IS :: DATE NOT NULL | ZONED DATETIME NOT NULL | LOCAL DATETIME NOT NULL
    THEN {iso: toString(person[key])}
  ELSE person[key]
END]] AS attributes
