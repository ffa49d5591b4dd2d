// Mark a load as under way.
// :param {run: 'a1', fields: {exclusive: true, partial: false}}
MERGE (load:GraphfriendsLoad {run: $run})
SET load += $fields, load.beat = timestamp()
