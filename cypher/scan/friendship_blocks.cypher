// Which blocks of relationship ids hold friendships.
// :param {size: 10000}
MATCH ()-[friendship:FRIEND]->()
RETURN collect(DISTINCT id(friendship) / $size) AS blocks
