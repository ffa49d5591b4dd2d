// Store a learned ranking in place of any other. With null, none is left.
// :param {json: '{}'}
OPTIONAL MATCH (old:GraphfriendsModel)
DETACH DELETE old
WITH count(*) AS done
WHERE $json IS NOT NULL
CREATE (:GraphfriendsModel {graphfriends_model: $json})
