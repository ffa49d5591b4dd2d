"""`Snapshot`: a graph in memory, and the arrays that it is made of."""
