// The marks of the loads that are under way or were cut short. store/marks.py explains them.
// :param {}
MATCH (load:GraphfriendsLoad)
WITH collect(properties(load)) AS marks
RETURN marks, timestamp() AS now
