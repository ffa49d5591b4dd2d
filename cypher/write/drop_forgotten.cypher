// Drop up to a limit of these hashes, or of all of them if there is no list.
// :param {hashes: ['b2'], limit: 20000}
MATCH (forgotten:GraphfriendsForgotten)
WHERE $hashes IS NULL OR forgotten.hash IN $hashes
WITH forgotten
LIMIT $limit
DETACH DELETE forgotten
RETURN count(*) AS removed
