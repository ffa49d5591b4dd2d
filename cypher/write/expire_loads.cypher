// Give these loads up for dead, if they have been silent for so many milliseconds.
// :param {keys: ['a1'], silence: 0}
MATCH (load:GraphfriendsLoad)
WHERE load.run IN $keys
SET load.run = load.run
WITH load
WHERE $silence = 0 OR timestamp() - load.beat >= $silence
REMOVE load.beat
