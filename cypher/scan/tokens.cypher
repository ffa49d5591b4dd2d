// Every property key and relationship type that may be in use. Nothing is scanned.
// :param {}
CALL () { CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey) AS keys }
CALL () {
  CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType) AS types
}
RETURN keys, types
