// How many of these people carry nothing but a name and friendships with other people.
// :param {names: ['Lily']}
UNWIND $names AS name
MATCH (person:Person {name: name})
WHERE size(labels(person)) = 1 AND size(keys(person)) = 1
  AND NOT EXISTS { (person)-[link]-(other) WHERE type(link) <> 'FRIEND' OR NOT other:Person }
RETURN count(*) AS removable
