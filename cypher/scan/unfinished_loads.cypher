// The commands that would finish the loads which are under way or were cut short.
// :param {}
MATCH (load:GraphfriendsLoad)
RETURN collect(DISTINCT load.command) AS commands
