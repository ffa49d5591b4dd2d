// Note that a load has begun, and the command that would finish it.
// :param {input: '/data/friends.txt', command: 'graphfriends load /data/friends.txt'}
MERGE (load:GraphfriendsLoad {input: $input})
SET load.command = $command
