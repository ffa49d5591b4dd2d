// Show that a load is alive, unless it has been given up for dead. The first SET takes the lock.
// :param {run: 'a1', fields: {partial: true}}
MATCH (load:GraphfriendsLoad {run: $run})
SET load.run = load.run
WITH load
WHERE load.beat IS NOT NULL
SET load += $fields, load.beat = timestamp()
RETURN count(*) AS renewed
