// Which blocks of node ids hold people.
// :param {size: 10000}
MATCH (person:Person)
RETURN collect(DISTINCT id(person) / $size) AS blocks
