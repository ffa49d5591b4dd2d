// Remove those of these people who have nothing left: no relationship, and no label or property
// but ours. A forecast removes nobody, and counts as if their friendships were gone already.
// :param {names: ['Ann'], labels: ['Person'], properties: ['name'], forecast: false}
UNWIND $names AS name
MATCH (person:Person {name: name})
WITH person, CASE WHEN $forecast THEN [] ELSE [person] END AS chosen
// This takes the lock, so that nothing is added between the test and the removal.
FOREACH (one IN chosen | SET one.name = one.name)
WITH person, chosen
WHERE all(label IN labels(person) WHERE label IN $labels)
  AND all(key IN keys(person) WHERE key IN $properties)
  AND NOT EXISTS {
    (person)-[link]-(other)
    WHERE type(link) <> 'FRIEND' OR NOT other:Person OR (other <> person AND NOT $forecast)
  }
FOREACH (one IN chosen | DETACH DELETE one)
RETURN count(*) AS removed
