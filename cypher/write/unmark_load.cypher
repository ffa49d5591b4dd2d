// Drop the marks of these loads.
// :param {keys: ['a1']}
MATCH (load:GraphfriendsLoad)
WHERE coalesce(load.run, load.input) IN $keys
DETACH DELETE load
