// Make attributes known although nobody has them yet, so that a filter on one is no mistake.
// :param {attributes: ['suspended_until']}
UNWIND $attributes AS attribute
CALL db.createProperty(attribute)
RETURN count(*) AS named
