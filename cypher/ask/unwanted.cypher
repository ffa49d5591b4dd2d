// Who must not be suggested to a person because of a relationship between them.
// :param {name: 'Tom', excludeTypes: []}
MATCH (me:Person {name: $name})
CALL (me) {
  MATCH (me)-[:DISMISSED]->(other:Person) RETURN other
  UNION
  MATCH (me)-[:BLOCKED|REQUESTED]-(other:Person) RETURN other
  UNION
  UNWIND $excludeTypes AS type MATCH (me)-[link]-(other:Person) WHERE type(link) = type RETURN other
}
RETURN collect(toString(other.name)) AS unwanted
