// Make labels and relationship types known. The first use of one takes a commit of its own.
// :param {labels: ['GraphfriendsSample'], types: ['MUTED']}
CALL () { UNWIND $labels AS label CALL db.createLabel(label) }
CALL () { UNWIND $types AS type CALL db.createRelationshipType(type) }
RETURN size($labels) + size($types) AS named
