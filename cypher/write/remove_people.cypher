// Remove those of these people who have nothing left: no relationship, no label or property but
// ours, and none of some rules set to false. Return the others. A forecast removes nobody, and counts
// as if our relationships of some types were gone already.
// :param {names: ['Ann'], labels: ['Person'], properties: ['name'], rules: [], forecast: false, types: [], markedTypes: []}
UNWIND $names AS name
MATCH (person:Person {name: name})
WITH person, CASE WHEN $forecast THEN [] ELSE [person] END AS chosen
// This takes the lock, so that nothing is added between the test and the removal.
FOREACH (one IN chosen | SET one.name = one.name)
WITH person.name AS name, chosen, all(label IN labels(person) WHERE label IN $labels)
  AND all(key IN keys(person) WHERE key IN $properties OR key IN coalesce(person.graphfriends_attributes, []))
  AND all(rule IN $rules WHERE coalesce(person[rule], true) = true)
  AND NOT EXISTS {
    (person)-[link]-(other)
    WHERE NOT other:Person OR NOT (other = person AND type(link) = 'FRIEND' OR type(link) IN $types
      OR type(link) IN $markedTypes AND coalesce(link.graphfriends = true, false))
  } AS isBare
FOREACH (one IN CASE WHEN isBare THEN chosen ELSE [] END | DETACH DELETE one)
RETURN collect(CASE WHEN NOT isBare THEN name END) AS kept
