// Drop the note of one load, or of all when input is null.
// :param {input: '/data/friends.txt'}
MATCH (load:GraphfriendsLoad)
WHERE $input IS NULL OR load.input = $input
DETACH DELETE load
