// The labels and relationship types in use, and one person's key and properties.
// :param {}
CALL () { CALL db.labels() YIELD label RETURN collect(label) AS labels }
CALL () {
  CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS types
}
RETURN labels, types,
  COLLECT { MATCH (person:Person) RETURN keys(person) LIMIT 1 } AS properties,
  COLLECT { MATCH (person:Person) WHERE person.name IS NOT NULL RETURN person.name LIMIT 1 } AS keys
