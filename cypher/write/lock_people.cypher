// Lock everyone until this transaction ends, which holds off edits to them. Nothing changes.
// :param {}
MATCH (person:Person)
SET person.name = person.name
RETURN count(*) AS locked
