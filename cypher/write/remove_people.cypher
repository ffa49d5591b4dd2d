// Remove people who have nothing left: no relationship, no other label, no other property.
// :param {names: ['Ann']}
UNWIND $names AS name
MATCH (person:Person {name: name})
SET person.name = person.name
WITH person
WHERE size(labels(person)) = 1 AND size(keys(person)) = 1
  AND NOT EXISTS { (person)-[link]-(other) WHERE other <> person OR type(link) <> 'FRIEND' }
DETACH DELETE person
RETURN count(*) AS removed
