// Add a few people and friendships in one transaction. The ends of a friendship are places in
// names, the earlier name first. It locks as add_friendships.cypher does, skips those whom a block
// keeps apart, and ends the requests of the others. With stamps, a dated graph gets the present.
// :param {names: ['Ann', 'Bob', 'Cy'], ends: [[0, 1], [0, 2]], stamps: false}
// New people wait here while a backup holds the gate.
CALL () { MATCH (gate:GraphfriendsGate) SET gate.shut = gate.shut }
UNWIND $names AS name
MERGE (person:Person {name: name})
WITH collect(person) AS people, CASE WHEN $stamps AND EXISTS { (:GraphfriendsDated) }
  THEN datetime({epochSeconds: timestamp() / 1000}) END AS since
UNWIND $ends AS pair
WITH people[pair[0]] AS person, people[pair[1]] AS friend, since
SET person.name = person.name
WITH person, friend, since, [(person)-[link:FRIEND|BLOCKED|REQUESTED]-(friend) | link] AS links
WHERE none(link IN links WHERE type(link) = 'FRIEND')
WITH person, friend, since, links, any(link IN links WHERE type(link) = 'BLOCKED') AS isBlocked
FOREACH (_ IN CASE WHEN isBlocked THEN [] ELSE [1] END |
  FOREACH (request IN [link IN links WHERE link.graphfriends = true] | DELETE request)
  CREATE (person)-[:FRIEND {since: since}]->(friend))
RETURN count(CASE WHEN isBlocked THEN 1 END) AS blocked
