// Change the command that would finish these loads.
// :param {keys: ['a1'], command: 'graphfriends load --replace FILE'}
MATCH (load:GraphfriendsLoad)
WHERE coalesce(load.run, load.input) IN $keys
SET load.command = $command
