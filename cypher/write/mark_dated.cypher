// Say whether the graph is dated, so that a single new friendship can tell without a scan.
// :param {isDated: true}
OPTIONAL MATCH (mark:GraphfriendsDated)
WITH collect(mark) AS marks
FOREACH (mark IN CASE WHEN $isDated THEN [] ELSE marks END | DETACH DELETE mark)
FOREACH (_ IN CASE WHEN $isDated AND marks = [] THEN [1] ELSE [] END | CREATE (:GraphfriendsDated))
