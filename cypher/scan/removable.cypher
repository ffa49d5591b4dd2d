// How many of these people carry nothing but a name and friendships with other people: a
// forecast of whom write/remove_people.cypher will take, once their friendships are gone.
// :param {names: ['Lily']}
UNWIND $names AS name
MATCH (person:Person {name: name})
WHERE size(labels(person)) = 1 AND size(keys(person)) = 1
  AND NOT EXISTS { (person)-[link]-(other) WHERE type(link) <> 'FRIEND' OR NOT other:Person }
RETURN count(*) AS removable
