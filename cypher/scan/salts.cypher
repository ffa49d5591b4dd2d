// The salts of those hashes. There is one, unless graphs have been merged by a restore.
// :param {}
MATCH (forgotten:GraphfriendsForgotten)
RETURN collect(DISTINCT forgotten.salt) AS salts
