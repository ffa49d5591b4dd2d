// Put up or take down the node that whoever adds a person locks first, if it is there.
// :param {isWanted: true}
OPTIONAL MATCH (gate:GraphfriendsGate)
WITH collect(gate) AS gates
FOREACH (gate IN CASE WHEN $isWanted THEN [] ELSE gates END | DETACH DELETE gate)
FOREACH (_ IN CASE WHEN $isWanted AND gates = [] THEN [1] ELSE [] END | CREATE (:GraphfriendsGate {shut: true}))
