// How some people and pairs are now: each person's properties, and the relationships within each
// pair and around each person who is named for that.
// :param {names: ['Lily'], pairs: [['Lily', 'Tom']], around: ['Jim']}
CALL () {
  UNWIND $pairs AS pair
  MATCH (person:Person {name: pair[0]})
  MATCH (other:Person {name: pair[1]})
  UNWIND [(person)-[link:FRIEND|BLOCKED|REQUESTED|DISMISSED]-(other) | link] AS link
  RETURN link
  UNION
  UNWIND $around AS name
  MATCH (person:Person {name: name})-[link:FRIEND|BLOCKED|REQUESTED|DISMISSED]-(other:Person)
  RETURN link
}
WITH link, startNode(link) AS person, endNode(link) AS other
WITH collect([toString(person.name), toString(other.name), type(link), link.since]) AS relationships
RETURN relationships, COLLECT {
  UNWIND $names AS name
  MATCH (person:Person {name: name})
  RETURN [name, properties(person)]
} AS people
