// Is there nothing but named people, their friendships and dismissals, and marks of loads?
// :param {}
CALL () { MATCH ()-[link]->() RETURN count(link) AS links }
CALL () { MATCH ()-[friendship:FRIEND]->() RETURN count(friendship) AS friendships }
CALL () { MATCH ()-[dismissal:DISMISSED]->() RETURN count(dismissal) AS dismissals }
RETURN links = friendships + dismissals AND NOT EXISTS {
  MATCH (node)
  WHERE CASE labels(node)
    WHEN ['Person'] THEN size(keys(node)) <> 1 OR NOT node.name IS :: STRING NOT NULL
    WHEN ['GraphfriendsLoad'] THEN EXISTS { (node)--() }
    ELSE true
  END
} AS onlyFriends
