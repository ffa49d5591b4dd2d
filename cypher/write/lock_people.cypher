// Lock the gate and everyone until this transaction ends, which holds off edits. Nothing changes.
// :param {}
CALL () { MATCH (gate:GraphfriendsGate) SET gate.shut = gate.shut }
MATCH (person:Person)
SET person.name = person.name
RETURN count(*) AS locked
