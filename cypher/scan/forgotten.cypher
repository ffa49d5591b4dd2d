// The salted hashes of the names of those who were forgotten.
// :param {}
MATCH (forgotten:GraphfriendsForgotten)
RETURN collect([forgotten.salt, forgotten.hash]) AS hashes
